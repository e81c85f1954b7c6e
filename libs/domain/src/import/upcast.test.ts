import { describe, expect, test } from '@jest/globals';
import { ALLOCATION_VERSION, allocationSchema } from '../allocation/model.js';
import { ALLOCATION_LINEAGE } from '../allocation/upcast.js';
import { JOB_VERSION, jobDocumentSchema } from '../job/model.js';
import { parseJob } from '../jobspec/index.js';
import { jobVersionOf, upgradeJob } from '../jobspec/old-shapes.js';
import { Report } from '../jobspec/report.js';
import { NODE_VERSION, nodeProfileSchema, nodeSchema } from '../node/model.js';
import { NODE_LINEAGE } from '../node/upcast.js';
import { decode } from '../schema/decode.js';
import { Fields } from './fields.js';
import { modernized, versionIn } from './lineage.js';
import { parseNode } from './parse-node.js';
import { OLD_DOCUMENTS } from './testing/samples.js';

const lift = (schema, stored) => decode(schema, JSON.stringify(stored));
const changesOf = (lineage) => ({
  versionOf: (nomad) => versionIn(lineage, nomad, null),
  modernize: (nomad) => modernized(lineage, new Fields(nomad), null).json,
});
const TYPES = [
  {
    type: 'job',
    schema: jobDocumentSchema,
    current: JOB_VERSION,
    versionOf: jobVersionOf,
    modernize: (nomad) => upgradeJob(nomad, {}, new Report()),
  },
  { type: 'node', schema: nodeSchema, current: NODE_VERSION, ...changesOf(NODE_LINEAGE) },
  { type: 'allocation', schema: allocationSchema, current: ALLOCATION_VERSION, ...changesOf(ALLOCATION_LINEAGE) },
];

/** Every copy of a value in which one member, at any depth, is `junk`. */
function* spoiled(value, junk) {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    for (const other of [junk, ...spoiled(member, junk)]) {
      yield Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
    }
  }
}

describe.each(TYPES)('the $type chain', ({ type, schema, current, versionOf, modernize }) => {
  const documents = OLD_DOCUMENTS[type];

  test('tells each old version from its fields', () => {
    expect(documents.map(({ nomad }) => versionOf(nomad))).toEqual(
      Array.from({ length: current - 1 }, (_, at) => at + 1),
    );
  });

  test('changes nothing the second time', () => {
    for (const stored of documents) {
      const once = lift(schema, stored);
      expect(once.v).toBe(current);
      expect(lift(schema, once)).toEqual(once);
      expect(modernize(modernize(stored.nomad))).toEqual(modernize(stored.nomad));
    }
  });

  test('loads whatever was stored', () => {
    for (const stored of [documents[0], documents.at(-1)]) {
      const variants = [-1.5, 'x', '', [null], {}, 1e30].flatMap((junk) => [...spoiled(stored.nomad, junk)]);
      for (const nomad of [{}, ...variants]) expect(lift(schema, { ...stored, nomad }).v).toBe(current);
    }
  });
});

describe('jobs', () => {
  test.each(OLD_DOCUMENTS.job)('version $v lifts to the spec that the same job gets over HTTP', (stored) => {
    const { spec } = lift(jobDocumentSchema, stored);
    expect(parseJob(stored.nomad, { region: 'global' })).toMatchObject({ ok: true, spec });
    expect(spec).toMatchObject({ Namespace: 'default', NodePool: 'default' });
    expect(spec.TaskGroups[0]).toMatchObject({
      EphemeralDisk: { SizeMB: 400 },
      Networks: [{ DynamicPorts: [{ Label: 'http' }] }],
      Update: { MaxParallel: 2, Stagger: 5e9, HealthCheck: 'checks', HealthyDeadline: 300e9 },
      Disconnect: stored.v >= 3 ? { LostAfter: 3600e9, Replace: true, Reconcile: 'best_score' } : null,
    });
  });

  test('one that names no namespace or pool gets those that were stored with it', () => {
    const home = { region: 'eu', namespace: 'team', pool: 'gpu' };
    expect(lift(jobDocumentSchema, { ...OLD_DOCUMENTS.job[0], home }).spec).toMatchObject({
      Region: 'eu',
      Namespace: 'team',
      NodePool: 'gpu',
    });
  });

  test('a field of the wrong type costs only that field', () => {
    const [stored] = OLD_DOCUMENTS.job;
    const { spec } = lift(jobDocumentSchema, { ...stored, nomad: { ...stored.nomad, Priority: 'high' } });
    expect(spec).toEqual(lift(jobDocumentSchema, stored).spec);
  });

  test('tasks that used the same port label each keep their own port', () => {
    const task = (Name, Config) => ({
      Name,
      Driver: 'docker',
      Config: { image: 'db', ...Config },
      Resources: { Networks: [{ DynamicPorts: [{ Label: 'db' }] }] },
      Services: [
        { Name: 'db', PortLabel: 'db', Checks: [{ Type: 'tcp', PortLabel: 'db', Interval: 1e9, Timeout: 1e9 }] },
      ],
    });
    const Tasks = [task('a', { port_map: [{ db: 3306 }] }), task('b-2', { ports: ['db'] })];
    const parsed = parseJob({ ID: 'j', TaskGroups: [{ Name: 'g', Tasks }] }, { region: 'global' });
    expect(parsed.errors).toBeUndefined();
    const [group] = parsed.spec.TaskGroups;
    expect(group.Networks[0].DynamicPorts).toMatchObject([{ Label: 'a_db' }, { Label: 'b-2_db' }]);
    expect([group.Tasks[0].Config.port_map].flat()).toEqual([{ a_db: 3306 }]);
    expect(group.Tasks[1]).toMatchObject({
      Config: { ports: ['b-2_db'] },
      Env: { NOMAD_PORT_db: '${NOMAD_PORT_b_2_db}', NOMAD_ADDR_db: '${NOMAD_ADDR_b_2_db}' },
      Services: [{ PortLabel: 'b-2_db', Checks: [{ PortLabel: 'b-2_db' }] }],
    });
  });

  test("a constraint that Nomad's server would not have added stays", () => {
    const { nomad } = OLD_DOCUMENTS.job[4];
    const Constraints = [{ LTarget: '${attr.os.signals}', Operand: 'set_contains', RTarget: 'SIGUSR1' }];
    const parsed = parseJob({ ...nomad, TaskGroups: [{ ...nomad.TaskGroups[0], Constraints }] }, { region: 'global' });
    expect(parsed).toMatchObject({ spec: { TaskGroups: [{ Constraints }] } });
  });
});

describe('nodes', () => {
  test.each(OLD_DOCUMENTS.node)('version $v gets its eligibility, resources, drivers and pool', (stored) => {
    expect(lift(nodeSchema, stored)).toMatchObject({
      status: 'down',
      eligible: false,
      pool: 'default',
      address: '10.0.0.5',
      drivers: ['raw_exec'],
      resources: { cpuMhz: 4000, memoryMiB: 8192, diskMiB: 9000 },
      reserved: { cpuMhz: 100, memoryMiB: 256, diskMiB: 0 },
    });
    expect(parseNode(stored.nomad)).toMatchObject({ eligible: false, profile: lift(nodeProfileSchema, stored) });
  });

  test.each([
    [{}, true],
    [{ Drain: true, SchedulingEligibility: 'eligible' }, true],
    [{ DrainStrategy: {}, SchedulingEligibility: 'eligible' }, false],
  ])('with %j, eligible is %s', (fields, eligible) => {
    expect(parseNode(fields, 'n')).toMatchObject({ id: 'n', eligible });
  });

  test('a refusal names each field as it was given', () => {
    expect(parseNode({ resources: { cpu: '4' }, NodePool: 'a b' }).errors).toEqual([
      'node ID is missing',
      expect.stringContaining('invalid node pool name'),
      expect.stringContaining('Resources.CPU: expected a whole number'),
    ]);
  });
});

describe('allocations', () => {
  const network = { address: '10.0.0.5', dynamicPorts: [{ label: 'http', value: 24451 }] };

  test.each(OLD_DOCUMENTS.allocation)('version $v has ended, and keeps what it was given', (stored) => {
    const alloc = lift(allocationSchema, stored);
    expect(alloc).toMatchObject({
      namespace: 'default',
      slot: 1,
      status: 'complete',
      ports: [],
      resources: { cpuMhz: 50, memoryMiB: 32, diskMiB: 400 },
      tasks: [{ state: 'dead', events: [{ message: 'Restart within policy', timeMs: 1_480_000_000_000 }] }],
    });
    expect(alloc.imported.grant).toMatchObject(
      stored.v === 1
        ? { tasks: [{ networks: [network] }], networks: [], ports: [] }
        : { tasks: [{ networks: [] }], networks: [network], ports: [{ value: 24451, address: '10.0.0.5' }] },
    );
  });

  test('AllocatedResources wins over the old fields, and Resources is never a source', () => {
    const [first, , latest] = OLD_DOCUMENTS.allocation;
    const both = { ...first.nomad, ...latest.nomad, TaskResources: { server: { CPU: 1 } } };
    expect(lift(allocationSchema, { v: 1, nomad: both }).resources.cpuMhz).toBe(50);
    expect(lift(allocationSchema, { v: 1, nomad: { Resources: { CPU: 9 } } }).resources.cpuMhz).toBe(0);
  });
});
