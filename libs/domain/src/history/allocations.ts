import type { AllocationEvent } from '../allocation/events.js';
import { hasEnded, type Allocation } from '../allocation/model.js';
import { jobKey } from '../job/model.js';
import { causesOfPlacement, fateOf, intentOf, nodeOf, STOPS } from './allocation-causes.js';
import { ofRow, type Fact, type Teller, type Tellers } from './fact.js';
import type { Scene } from './scene.js';
import { drainSubject, moveSubject, rowSubject, type Subject } from './subjects.js';
import { counted, saying, shortId, theAllocation } from './words.js';

function ofAllocation<Event extends { readonly allocId: string }>(
  tell: (alloc: Allocation, event: Event, scene: Scene) => Fact | readonly Fact[],
): Teller<Event> {
  return ofRow('allocations', ({ allocId }) => allocId, tell);
}

/** A detail of its life, which its node's history does without. */
function detail(alloc: Allocation, what: string): Fact {
  return { summary: `${theAllocation(alloc)} ${what}`, about: [fateOf(alloc), rowSubject('jobs', jobKey(alloc))] };
}

/** Something that decides where or whether it runs. */
export function turn(alloc: Allocation, what: string, links: Partial<Fact> = {}): Fact {
  const { summary, about } = detail(alloc, what);
  return { summary, about: [...about, nodeOf(alloc)], decides: [fateOf(alloc)], ...links };
}

function placed(alloc: Allocation, because: readonly Subject[]): Fact {
  const what = [
    `was placed on node ${alloc.nodeName} at job version ${alloc.jobVersion}`,
    alloc.canary ? ', as a canary' : '',
    alloc.previousId === null ? '' : `, to replace ${shortId(alloc.previousId)}`,
    alloc.preempts.length === 0 ? '' : `, preempting ${counted(alloc.preempts.length, 'allocation')}`,
  ];
  return turn(alloc, what.join(''), { because });
}

/** The task's own last words say more than the allocation's "Failed tasks". */
function failureOf({ tasks, description }: Allocation): string {
  const task = tasks.find(({ failed }) => failed);
  const event = task?.events.findLast(({ exitCode }) => exitCode !== undefined) ?? task?.events.at(-1);
  return task && event ? `task ${task.name}, ${event.message || event.type}` : description;
}

function ended(alloc: Allocation): Fact {
  if (alloc.stop && alloc.stop.reason !== 'rescheduled') return turn(alloc, 'has exited', { decides: [] });
  const what = alloc.status === 'failed' ? `failed${saying(failureOf(alloc))}` : 'finished';
  return turn(alloc, what, { because: [fateOf(alloc)] });
}

/** A report repeats all that its node knows, so only what is new in it is told. */
function news(before: Allocation, alloc: Allocation): Fact[] {
  if (hasEnded(alloc)) return hasEnded(before) ? [] : [ended(alloc)];
  const facts: Fact[] = [];
  if (alloc.started && !before.started) facts.push(detail(alloc, `is running on node ${alloc.nodeName}`));
  for (const { name, restarts } of alloc.tasks) {
    const earlier = before.tasks.find((task) => task.name === name)?.restarts ?? 0;
    if (restarts > earlier)
      facts.push(detail(alloc, `restarted task ${name} (${counted(restarts, 'restart')} so far)`));
  }
  if (alloc.health && alloc.health.healthy !== before.health?.healthy) {
    facts.push(detail(alloc, alloc.health.healthy ? 'is healthy' : 'is unhealthy'));
  }
  return facts;
}

export const allocationTellers: Tellers<AllocationEvent> = {
  AllocationPlaced: ofRow(
    'allocations',
    ({ placement }) => placement.id,
    (alloc, _, scene) => {
      const because = causesOfPlacement(scene, alloc);
      return () => [placed(alloc, because)];
    },
  ),

  AllocationUpdated: ofAllocation((alloc, { jobVersion }, scene) => ({
    ...detail(alloc, `was updated in place to job version ${jobVersion}`),
    decides: [fateOf(alloc)],
    because: [intentOf(scene, alloc)],
    origin: fateOf(alloc),
  })),

  AllocationStopped: ofAllocation((alloc, { reason }, scene) => {
    if (scene.before('allocations', alloc.id)?.stop?.reason === reason) {
      return detail(alloc, 'was told to skip its shutdown delay');
    }
    const { how, ...links } = STOPS[reason](scene, alloc);
    return turn(alloc, `on node ${alloc.nodeName} was stopped ${how}`, links);
  }),

  AllocationReported({ report }, scene) {
    const { before, after } = scene.changed('allocations').get(report.allocId) ?? {};
    return before && after?.reportSeq === report.seq ? () => news(before, after) : [];
  },

  AllocationJudged: ofAllocation((alloc, { healthy }) =>
    detail(alloc, `was marked ${healthy ? 'healthy' : 'unhealthy'} by request`),
  ),

  AllocationDisconnected: ofAllocation((alloc) =>
    turn(alloc, `is out of reach, because node ${alloc.nodeName} is disconnected`, { because: [nodeOf(alloc)] }),
  ),

  AllocationReconnected: ofAllocation((alloc) =>
    turn(alloc, `is back, with node ${alloc.nodeName}`, { because: [nodeOf(alloc), fateOf(alloc)] }),
  ),

  AllocationLost: ofAllocation((alloc, _, scene) => {
    const what = scene.state.nodes.get(alloc.nodeId) ? 'is down' : 'was purged';
    const because = [nodeOf(alloc), ...(alloc.stop?.reason === 'lost' ? [] : [fateOf(alloc)])];
    return turn(alloc, `was lost, because node ${alloc.nodeName} ${what}`, { because });
  }),

  RescheduleDeferred: ofAllocation((alloc, { evalId }, scene) => {
    const waitMs = (scene.row('evaluations', evalId)?.waitUntilMs ?? 0) - scene.commit.time;
    return detail(alloc, `will be rescheduled in ${Math.max(Math.ceil(waitMs / 1000), 0)} s`);
  }),

  MigrationStarted: ofAllocation((alloc, { migration }, { state }) => {
    const decides = [fateOf(alloc), moveSubject(alloc.id)];
    const pace = migration.surge ? ', and serves until its replacement is healthy' : '';
    if (migration.cause === 'drain') {
      const what = `${migration.forced ? 'is forced off' : 'is to leave'} the draining node ${alloc.nodeName}${pace}`;
      return turn(alloc, what, { decides, because: [drainSubject(alloc.nodeId)] });
    }
    const target = state.nodes.get(migration.targetNodeId)?.name ?? 'another';
    const what = `is to move from node ${alloc.nodeName} to ${target} for a rebalance${pace}`;
    return turn(alloc, what, { decides, because: [moveSubject(alloc.id)] });
  }),

  MigrationCancelled: ofAllocation((alloc, _, scene) => {
    const cause = scene.before('allocations', alloc.id)?.migration?.cause ?? 'move';
    const [rebalance] = scene.eventsOf('RebalanceEnded');
    const because = rebalance ? [rowSubject('rebalances', rebalance.rebalanceId)] : [drainSubject(alloc.nodeId)];
    return turn(alloc, `stays on node ${alloc.nodeName}, because the ${cause} was cancelled`, { because });
  }),
};
