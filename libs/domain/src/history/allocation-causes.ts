import { isLive, type Allocation, type StopReason } from '../allocation/model.js';
import type { Evaluation } from '../evaluation/model.js';
import { jobOf } from '../job/lookup.js';
import { jobKey, versionKey } from '../job/model.js';
import { runsOnEveryNode } from '../jobspec/index.js';
import type { Fact } from './fact.js';
import type { Scene } from './scene.js';
import { moveSubject, rowSubject, wishSubject, type Subject } from './subjects.js';

export function fateOf({ id }: Pick<Allocation, 'id'>): Subject {
  return rowSubject('allocations', id);
}

export function nodeOf({ nodeId }: Pick<Allocation, 'nodeId'>): Subject {
  return rowSubject('nodes', nodeId);
}

/** What the job is being brought to: its deployment, which leads back to its version, or else that version. */
export function intentOf({ state }: Scene, alloc: Allocation): Subject {
  const job = jobOf(state, alloc);
  const deployment = state.deployments.get(job?.deploymentId ?? null);
  return deployment && deployment.jobVersion === job?.version
    ? rowSubject('deployments', deployment.id)
    : wishSubject(alloc);
}

function versionIndexOf(scene: Scene, alloc: Allocation): number {
  return scene.row('jobVersions', versionKey(alloc, alloc.jobVersion))?.createIndex ?? 0;
}

/** The evaluation that had been waiting for room for this copy since `sinceIndex` or later. */
function awaitedRoom(scene: Scene, alloc: Allocation, sinceIndex: number): Evaluation | undefined {
  const closed = [...scene.changed('evaluations').values()].flatMap(({ before }) => before ?? []);
  return [...closed, ...scene.state.blockedEvaluationsByJob.get(jobKey(alloc))].find(
    (evaluation) =>
      evaluation.status === 'blocked' &&
      jobKey(evaluation) === jobKey(alloc) &&
      evaluation.createIndex >= sinceIndex &&
      evaluation.createIndex < scene.commit.index &&
      evaluation.failures.some(({ group }) => group === alloc.group),
  );
}

/** What emptied its slot, unless that was only the job's own wish. */
function vacatedBy(previous: Allocation | undefined): Subject | undefined {
  if (!previous) return undefined;
  if (!isLive(previous) || previous.status === 'unknown') return fateOf(previous);
  return previous.migration ? moveSubject(previous.id) : undefined;
}

export function causesOfPlacement(scene: Scene, alloc: Allocation): Subject[] {
  const previous = scene.row('allocations', alloc.previousId);
  const vacated = vacatedBy(previous);
  const versionIndex = versionIndexOf(scene, alloc);
  const blocked = awaitedRoom(scene, alloc, Math.max(versionIndex, previous?.stop?.index ?? 0));
  // A node that came after the wish is what made the place.
  const wantedSince = blocked?.createIndex ?? (runsOnEveryNode(alloc.jobType) && !vacated ? versionIndex : Infinity);
  const nodeCame = (scene.row('nodes', alloc.nodeId)?.modifyIndex ?? 0) > wantedSince;
  return [
    ...(nodeCame ? [nodeOf(alloc)] : []),
    ...(blocked ? [rowSubject('evaluations', blocked.id)] : []),
    ...(vacated ? [vacated] : []),
    ...(vacated && previous?.jobVersion === alloc.jobVersion ? [] : [intentOf(scene, alloc)]),
  ];
}

type Stop = Pick<Fact, 'because' | 'origin'> & { readonly how: string };

function unneeded(scene: Scene, alloc: Allocation): Stop {
  const job = jobOf(scene.state, alloc);
  const intent = intentOf(scene, alloc);
  if (!job) return { how: 'because its job was purged', because: [intent] };
  if (scene.row('jobVersions', versionKey(alloc, job.version))?.job.spec.Stop) {
    return { how: 'because its job was stopped', because: [intent] };
  }
  if (scene.row('deployments', alloc.deploymentId)?.status === 'failed' && !alloc.proven) {
    return { how: 'because its deployment failed', because: [intent] };
  }
  if (job.version === alloc.jobVersion) {
    const previous = scene.row('allocations', alloc.previousId);
    if (previous && isLive(previous)) {
      return { how: 'because the copy that it was to replace stays', because: [fateOf(previous)] };
    }
    if (runsOnEveryNode(alloc.jobType)) return { how: 'because it no longer belongs there', because: [nodeOf(alloc)] };
  }
  return { how: `because version ${job.version} of its job does not need it`, because: [intent] };
}

function moved(alloc: Allocation, how: string): Stop {
  return { how, because: [moveSubject(alloc.id)] };
}

function reunited(scene: Scene, alloc: Allocation): Stop {
  const copies = [alloc.id, alloc.previousId, alloc.nextId].map((id) => scene.row('allocations', id));
  const returned = copies.find((copy) => copy?.reconnected) ?? alloc;
  return { how: 'because a node came back, and one copy is enough', because: [fateOf(returned)] };
}

/** How the sentence "It was stopped ..." ends, and what led to it. */
export const STOPS: Readonly<Record<StopReason, (scene: Scene, alloc: Allocation) => Stop>> = {
  'not-needed': unneeded,
  updating: (scene, alloc) => ({
    how: 'to make way for another version of its job',
    because: [intentOf(scene, alloc)],
  }),
  migrating: (_, alloc) =>
    moved(alloc, alloc.migration?.cause === 'rebalance' ? 'to rebalance its pool' : 'because its node was drained'),
  'node-drained': (_, alloc) => moved(alloc, 'because its node was drained'),
  interrupted: (_, alloc) => moved(alloc, 'before it had finished, because its node was drained'),
  requested: () => ({ how: 'by request' }),
  rescheduled: (_, alloc) => ({ how: 'to be rescheduled, because it failed', because: [fateOf(alloc)] }),
  retried: () => ({ how: 'to be rescheduled by request' }),
  lost: (_, alloc) => ({ how: 'because its node is down', because: [nodeOf(alloc)] }),
  reconnected: reunited,
  preempted: (scene, alloc) => {
    const winner = scene.row('allocations', alloc.preemptedBy);
    // Whoever reads this may not be allowed to see another namespace.
    const how = `because it was preempted by ${winner?.namespace === alloc.namespace ? `job ${winner.jobId}` : 'work'} of a higher priority`;
    return { how, origin: winner && fateOf(winner) };
  },
};
