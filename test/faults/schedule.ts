import { Random } from '../simulator/random.js';
import type { Cut } from './proxy.js';

const DAY_MS = 86_400_000;
/** Longer than the node timeout, so that some nodes really are lost. */
const LONG_ABSENCE_MS = 20_000;

type Harm =
  | { readonly action: 'kill' | 'pause' | 'stop' }
  | { readonly action: 'cut'; readonly from: string; readonly how: Cut }
  | { readonly action: 'jump'; readonly byMs: number };

/** The target is a process's name, `writer`, or `leader of TOPIC`. */
export type Aim = Harm & { readonly target: string };

export type Fault = Aim & {
  readonly lastsMs: number;
  /** Until the next one begins. */
  readonly gapMs: number;
};

function aimsOf(random: Random): (readonly [weight: number, aim: Aim])[] {
  const one = (name: string): string => `${name}-${random.between(1, 2)}`;
  const cut = (target: string, from: string): Aim => ({
    target,
    action: 'cut',
    from,
    how: random.pick('reset', 'silence'),
  });
  const leader = `leader of ${random.pick('events', 'events', 'commands', 'signals')}`;
  // The third agent is never harmed, so nothing excuses the loss of its tasks.
  const [api, agent, drainer] = [one('api'), one('agent'), one('drainer')];
  const killOrPause = (target: string): Aim => ({ target, action: random.pick('kill', 'pause') });
  return [
    [5, killOrPause('writer')],
    [4, killOrPause(api)],
    [2, killOrPause(drainer)],
    [4, killOrPause(leader)],
    [3, killOrPause('postgres')],
    [3, killOrPause(agent)],
    [2, cut('writer', random.pick('kafka', one('kafka')))],
    [3, cut(api, random.pick('kafka', one('kafka'), 'postgres'))],
    [1, cut(drainer, 'kafka')],
    [2, cut(agent, random.pick('api', api))],
    [2, { target: random.pick('writer', api, drainer, one('provisioner'), agent), action: 'stop' }],
    [
      2,
      {
        target: random.pick('writer', api, drainer, agent),
        action: 'jump',
        byMs: random.pick(-400, -1, 1, 400) * DAY_MS,
      },
    ],
  ];
}

/** The same seed gives the same faults. What they meet differs from run to run. */
export function schedule(seed: number, count: number): Fault[] {
  const random = new Random(seed);
  return Array.from({ length: count }, (): Fault => {
    const aim = random.weighted(aimsOf(random)) ?? { target: 'writer', action: 'kill' };
    const isLong = aim.target.startsWith('agent') && random.chance(0.1);
    // A restart adds its own seconds.
    const longestMs = aim.action === 'kill' || aim.action === 'stop' ? 3_000 : 9_000;
    return {
      ...aim,
      lastsMs: isLong ? LONG_ABSENCE_MS : random.between(200, longestMs),
      gapMs: random.between(200, 5_500),
    };
  });
}

export function describe(fault: Fault): string {
  const seconds = `${(fault.lastsMs / 1000).toFixed(1)} s`;
  if (fault.action === 'cut') return `cut ${fault.target} from ${fault.from} by ${fault.how} for ${seconds}`;
  if (fault.action === 'jump') return `move the clock of ${fault.target} by ${fault.byMs / DAY_MS} days for ${seconds}`;
  return `${fault.action} ${fault.target} for ${seconds}`;
}
