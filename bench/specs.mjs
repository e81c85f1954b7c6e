// The work that every target is given: sizes, nodes and jobs.

// `limit` bounds each step (start-up, loading, one workload), in seconds.
export const SCALES = {
  small: { nodes: 100, jobs: 20, count: 50, samples: 40, readSeconds: 1, rollout: 150, limit: 60 },
  usual: { nodes: 1000, jobs: 100, count: 100, samples: 300, readSeconds: 5, rollout: 1000, limit: 600 },
  '5x': { nodes: 5000, jobs: 500, count: 100, samples: 300, readSeconds: 5, rollout: 1000, limit: 600 },
  '10x': { nodes: 10_000, jobs: 1000, count: 100, samples: 300, readSeconds: 5, rollout: 1000, limit: 600 },
};

// A node holds 16 tasks and the load is 10 a node, so capacity matters but everything fits.
export const NODE = { cpu: 8000, memory: 16_384, disk: 100_000 };
export const TASK = { cpu: 500, memory: 512 };
export const RACKS = 10;
export const GROUP = 'app';

const SECOND = 1e9;

export function nodeSpecs(count) {
  return Array.from({ length: count }, (_, i) => {
    const name = `node-${String(i).padStart(5, '0')}`;
    return {
      name,
      datacenter: 'dc1',
      pool: 'default',
      ...NODE,
      attributes: {
        'cpu.arch': 'amd64',
        'driver.raw_exec': '1',
        'kernel.name': 'linux',
        'kernel.version': '6.1.0',
        'nomad.version': '1.11.3',
        'os.name': 'debian',
        'unique.hostname': name,
      },
      // A tenth of every rack is "reserved", which the constrained jobs must avoid.
      meta: { rack: `rack-${i % RACKS}`, tier: Math.floor(i / RACKS) % 10 === 0 ? 'reserved' : 'general' },
    };
  });
}

export function serviceJob(id, count, { update, release = '1' } = {}) {
  const health = { MaxParallel: 1, HealthCheck: 'task_states', MinHealthyTime: 0, HealthyDeadline: 1800 * SECOND };
  return {
    ID: id,
    Name: id,
    Type: 'service',
    Datacenters: ['dc1'],
    TaskGroups: [
      {
        Name: GROUP,
        Count: count,
        Update: { ...health, ProgressDeadline: 3600 * SECOND, ...update },
        Migrate: health,
        Tasks: [
          {
            Name: GROUP,
            Driver: 'raw_exec',
            Config: { command: 'sleep', args: ['3600'] },
            Env: { RELEASE: release },
            Resources: { CPU: TASK.cpu, MemoryMB: TASK.memory },
          },
        ],
      },
    ],
  };
}

export function spreadJob(id, count) {
  return {
    ...serviceJob(id, count),
    Spreads: [{ Attribute: '${meta.rack}', Weight: 100 }],
    Constraints: [
      { LTarget: '${attr.kernel.name}', Operand: '=', RTarget: 'linux' },
      { LTarget: '${attr.kernel.version}', Operand: 'version', RTarget: '>= 5.10' },
      { LTarget: '${meta.tier}', Operand: '!=', RTarget: 'reserved' },
    ],
  };
}

export const countOf = (job) => job.TaskGroups[0].Count;
