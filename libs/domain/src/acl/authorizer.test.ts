import { expect, test } from '@jest/globals';
import { Authorizer } from './authorizer.js';
import { NO_RULES, type Rules } from './rules.js';

const grant = (glob: string, ...capabilities: string[]) => ({ glob, capabilities, variables: [] });
const acl = (...policies: Partial<Rules>[]) => new Authorizer(policies.map((rules) => ({ ...NO_RULES, ...rules })));
const namespaces = (...grants: Rules['namespaces']) => acl(...grants.map((each) => ({ namespaces: [each] })));

test('the closest glob alone decides, and a name is closer than any', () => {
  const it = namespaces(
    grant('*', 'read-job'),
    grant('prod*', 'submit-job'),
    grant('prod', 'read-logs'),
    grant('prod-db*', 'deny'),
  );
  const held = (name: string) =>
    (['read-job', 'submit-job', 'read-logs'] as const).filter((each) => it.namespace(name, each));
  expect(['dev', 'prod-web', 'prod', 'prod-db-1'].map(held)).toEqual([['read-job'], ['submit-job'], ['read-logs'], []]);
});

test('policies add up for one glob, unless one denies; a closer grant outranks a wider deny', () => {
  expect(namespaces(grant('a', 'read-job'), grant('a', 'read-logs')).namespace('a', 'read-logs')).toBe(true);
  expect(namespaces(grant('a', 'read-job'), grant('a', 'deny')).namespace('a', 'read-job')).toBe(false);
  expect(namespaces(grant('*', 'deny'), grant('a', 'read-job')).namespace('a', 'read-job')).toBe(true);
  expect(namespaces(grant('*b', 'read-job'), grant('a*', 'deny')).namespace('ab', 'read-job')).toBe(false);
});

test('a namespace with a slash, which would reach into another, is denied', () => {
  const variables = [{ glob: '*', capabilities: ['read'] }];
  const it = namespaces({ ...grant('*', 'read-job'), variables }, grant('prod', 'deny'));
  expect([it.namespace('prod/batch', 'read-job'), it.variable('prod/nomad', 'jobs', 'read')]).toEqual([false, false]);
});

test("variables go by their closest path, reading implies listing, and a namespace's deny covers them", () => {
  const variables = [grant('app/*', 'read', 'write'), grant('app/keys/*', 'deny'), grant('app/shared', 'list')];
  const it = namespaces({ ...grant('*'), variables }, grant('closed', 'deny'));
  const held = (path: string) =>
    (['list', 'read', 'write', 'destroy'] as const).filter((each) => it.variable('a', path, each));
  expect(['app/x/y', 'app/keys/k', 'app/shared', 'app'].map(held)).toEqual([
    ['list', 'read', 'write'],
    [],
    ['list'],
    [],
  ]);
  expect(it.variable('closed', 'app/x', 'read')).toBe(false);
  expect([it.knowsNamespace('a'), it.knowsNamespace('closed')]).toEqual([true, false]);
});

test('for nodes, writing includes reading and a deny wins', () => {
  expect(acl({ node: 'write' }).area('node', 'read')).toBe(true);
  expect(acl({ node: 'read' }).area('node', 'write')).toBe(false);
  expect(acl({ node: 'write' }, { node: 'deny' }).area('node', 'read')).toBe(false);
  expect(acl({ node: 'write' }).area('operator', 'read')).toBe(false);
});

test('only its own capability allows a backup', () => {
  expect(acl({ operator: 'write' }).savesSnapshots).toBe(false);
  expect(acl({ operatorCapabilities: ['snapshot-save'] }).savesSnapshots).toBe(true);
  expect(acl({ operatorCapabilities: ['snapshot-save'] }, { operator: 'deny' }).savesSnapshots).toBe(false);
});
