import { expect, test } from '@jest/globals';
import { NO_RULES } from '#libs/domain';
import { parseRules } from './parse-rules.js';

test('HCL and JSON give the same rules, with shorthands spelt out', () => {
  const hcl = `
    namespace "prod-*" {
      policy       = "scale"
      capabilities = ["read-logs", "read-job"]
      variables {
        path "app/*" { capabilities = ["read"] }
      }
    }
    node_pool "gpu" { policy = "read" }
    host_volume "certs" { policy = "read" }
    node { policy = "write" }
    plugin { policy = "list" }`;
  const json = {
    namespace: {
      'prod-*': {
        policy: 'scale',
        capabilities: ['read-logs', 'read-job'],
        variables: { path: { 'app/*': { capabilities: ['read'] } } },
      },
    },
    node_pool: [{ gpu: [{ policy: 'read' }] }],
    host_volume: { certs: { policy: 'read' } },
    node: { policy: 'write' },
  };
  expect(parseRules(hcl)).toEqual({
    ...NO_RULES,
    namespaces: [
      {
        glob: 'prod-*',
        capabilities: ['read-job', 'read-job-scaling', 'scale-job', 'read-logs'],
        variables: [{ glob: 'app/*', capabilities: ['read'] }],
      },
    ],
    pools: [{ glob: 'gpu', capabilities: ['read'] }],
    hostVolumes: [{ glob: 'certs', capabilities: ['mount-readonly'] }],
    node: 'write',
  });
  expect(parseRules(JSON.stringify(json))).toEqual(parseRules(hcl));
});

test('takes the looser forms that Nomad takes in a policy', () => {
  const strict = parseRules(
    'namespace "a" {\n policy = "read"\n capabilities = ["read-logs"]\n}\nnode { policy = "read" }',
  );
  expect(
    parseRules('namespace "a" { policy = "read", capabilities = ["read-logs"] } node = { policy = "read" }'),
  ).toEqual(strict);
  expect(
    parseRules('namespace "a" { policy = "read" capabilities = ["read-logs",] }\n"node" { "policy" = "read" }'),
  ).toEqual(strict);
  expect(
    parseRules('namespace "a" { variables { path "*" { capabilities = ["read"] } } }').namespaces[0]?.variables,
  ).toHaveLength(1);
});

test.each([
  ['namespaces "a" {}', 'Did you mean "namespace"'],
  ['namespace "a" { policy = "admin" }', '"admin"'],
  ['namespace "a" { capabilities = ["read-jobs"] }', '"read-jobs"'],
  ['namespace "a" { capabilities = "read-job" }', 'a list'],
  ['namespace "a/b" {}', 'not a valid name'],
  ['namespace "a" {\n variables {}\n}', 'needs a path'],
  ['node {}', 'needs the argument "policy"'],
  ['node { policy = "read" }\nnode { policy = "write" }', 'only one node block'],
  ['node { policy = ', 'failed to parse rules'],
])('refuses %j', (rules, cause) => {
  expect(() => parseRules(rules)).toThrow(cause);
});
