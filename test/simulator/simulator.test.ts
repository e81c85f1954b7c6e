import { execFile } from 'node:child_process';
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Enough for the rarest overlap. `npm run simulate` runs more. */
const SEEDS = 600;
const LIMIT_MS = 600_000;

/** Runs the built simulator in a process of its own, where it is several times faster than under Jest. */
function simulate(root, ...args) {
  return new Promise((resolve) => {
    const main = join(root, 'dist/test/simulator/main.js');
    execFile(process.execPath, [main, ...args], { maxBuffer: 64 << 20 }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

test(
  `${SEEDS} seeds keep every invariant, and reach every overlap`,
  async () => {
    const { code, output } = await simulate(ROOT, String(SEEDS));
    expect(output).toContain(`${SEEDS} seeds from 1 are clean`);
    expect(code).toBe(0);
    const runs = [...output.matchAll(/^ +(\d+) {2}(.+)$/gm)].map(([, count, situation]) => [situation, Number(count)]);
    expect(runs.length).toBeGreaterThan(10);
    expect(runs.filter(([, count]) => count < 2)).toEqual([]);
  },
  LIMIT_MS,
);

test(
  'a seed replays exactly',
  async () => {
    const [first, again, other] = await Promise.all(['7', '7', '8'].map((seed) => simulate(ROOT, '--seed', seed)));
    expect(first.output).toContain('AllocationPlaced');
    expect(again.output).toBe(first.output);
    expect(other.output).not.toBe(first.output);
  },
  LIMIT_MS,
);

// Each fault is planted in a copy of the built code: [kind, what it does, file, the text to replace, its replacement].
const FAULTS = [
  [1, 'the budget allows one too many', 'budget/budget', 'this.dark) < maxParallel', 'this.dark) <= maxParallel'],
  [1, 'surge does not wait for health', 'reconcile/overlap', 'gradeOf(group, keeper) === AVAILABLE', 'true'],
  [2, 'a replacement does not wait for the exit', 'reconcile/fill', 'wish.awaited.map(({ id }) => id)', '[]'],
  [2, 'memory is freed at the stop', 'state/usage', /!hasEnded\((\w+)\)/g, '!$1.stop && !hasEnded($1)'],
  [2, 'a volume has two writers', 'placement/volumes', 'holders.some(excludes)', 'false'],
  [2, 'launches overlap', 'launch/schedule', 'spec.Periodic?.ProhibitOverlap', 'false'],
  [1, 'an equal is preempted', 'placement/preemption', 'priority - MIN_PRIORITY_GAP', 'priority'],
  [
    3,
    'a copy that has gone still counts as healthy',
    'deployment/status',
    'filter(countsAsHealthy)',
    'filter((a) => a.health?.healthy)',
  ],
  [3, 'garbage collection lowers the summary', 'gc/evolve', 'counts[status] + 1', 'counts[status]'],
  [4, 'replacements do not wait for promotion', 'group/vacancy', "group.phase === 'advancing' || canary", 'true'],
  [4, 'a change of datacenter is made in place', 'group/in-place', 'belongsOn(node, job, spec)', 'true'],
  [5, 'new room wakes no blocked job', 'reconcile/affected', 'state.blockedEvaluationsByJob.names()', '[]'],
  [
    6,
    'a drain ends while tasks are stopping',
    'drain/steps',
    'isCovered(drain, alloc)',
    '!alloc.stop && isCovered(drain, alloc)',
  ],
  [7, 'attempts are not counted', 'group/reschedule', 'recent.length >= policy.Attempts', 'false'],
  [7, 'an outage of the API marks nodes down', 'node/liveness', 'this.listeningSinceMs > ', '-Infinity > '],
  [8, 'a repeated command acts twice', 'log/follow', 'commit.commandId !== null', 'false'],
  [8, 'a report revives a lost allocation', 'allocation/evolve', /=> hasEnded\(alloc\)/g, '=> false'],
  [9, 'a node is known by its id alone', 'node/register', 'known.secretHash !== secretHash', 'false'],
  [
    10,
    'a snapshot loses a field',
    'node/model',
    'lastDrain: lastDrainSchema.nullable()',
    'lastDrain: z.any().transform(() => null)',
  ],
  [
    10,
    'applying an event reads a random source',
    'pool/evolve',
    '{ ...settings, ',
    '{ ...settings, noise: Math.random(), ',
  ],
  [
    1,
    'two members leave at once',
    'fleet/shrink',
    'memberOnItsWayOut(state) ? undefined : nextRemoval(state)',
    'nextRemoval(state)',
  ],
  [1, 'a fleet shrinks before it has grown', 'fleet/shrink', 'rosters.some(isShort)', 'false'],
  [4, 'any region creates pools', 'node/register', '!authority && ', ''],
  [6, 'a member that cannot be found is done', 'fleet/calls', 'if (listed)', 'if (false)'],
  [8, 'an old page of the feed is applied', 'region/decide', 'authority.followed?.index !== after?.index', 'false'],
  [9, 'a machine that turns up late is forgotten', 'fleet/calls', 'if (isBack)', 'if (false)'],
];

describe('a planted fault is caught', () => {
  test.each(FAULTS)(
    'kind %i: %s',
    async (kind, _what, file, sound, faulty) => {
      const copy = await mkdtemp(join(tmpdir(), 'drover-planted-'));
      try {
        for (const path of [
          'package.json',
          'dist/libs/domain',
          'dist/apps/reconciler',
          'dist/apps/drainer',
          'dist/apps/provisioner',
          'dist/test',
        ]) {
          await cp(join(ROOT, path), join(copy, path), { recursive: true, filter: (from) => !from.endsWith('.map') });
        }
        await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
        const target = join(copy, 'dist/libs/domain/src', `${file}.js`);
        const source = await readFile(target, 'utf8');
        expect(source).toMatch(sound);
        await writeFile(target, source.replace(sound, faulty));

        const { code, output } = await simulate(copy, '1000');
        expect(output).toMatch(new RegExp(`^Seed \\d+ failed at commit \\d+: Error: kind ${kind}: `));
        expect(code).toBe(1);
      } finally {
        await rm(copy, { recursive: true, force: true });
      }
    },
    LIMIT_MS,
  );
});
