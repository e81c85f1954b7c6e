import { assignmentOf } from '../allocation/assignment.js';
import { hasEnded, type Allocation } from '../allocation/model.js';
import type { AllocationReport, ServiceInstance, TaskState } from '../allocation/report.js';
import { versionOf } from '../job/lookup.js';
import { groupOf } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { Draft } from '../state/draft.js';
import { refuse, type Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { resolveServices } from '../task/services.js';
import { asForeign } from './foreign-node.js';
import type { ForeignReport } from './model.js';

type Status = AllocationReport['status'];

const TASK_STATE_OF: Readonly<Record<Status, TaskState['state']>> = {
  pending: 'pending',
  running: 'running',
  complete: 'dead',
  failed: 'dead',
};

export function lastReportedStatus({ status, started }: Allocation): Status {
  if (status === 'lost') return 'failed';
  if (status === 'unknown') return started ? 'running' : 'pending';
  return status;
}

/** For a report that says nothing of its tasks: each is taken to be as the allocation is. */
function impliedTasks({ state, nowMs }: Draft, alloc: Allocation, status: Status): TaskState[] {
  if (alloc.tasks.length > 0 && (hasEnded(alloc) || status === lastReportedStatus(alloc))) return alloc.tasks;
  const now = TASK_STATE_OF[status];
  return (groupOf(versionOf(state, alloc).job.spec, alloc.group)?.Tasks ?? []).map(({ Name: name }) => {
    const known = alloc.tasks.find((task) => task.name === name);
    return {
      name,
      restarts: 0,
      lastRestartMs: null,
      events: [],
      ...known,
      state: now,
      failed: status === 'failed',
      startedAtMs: known?.startedAtMs ?? (now === 'running' ? nowMs : null),
      finishedAtMs: now === 'dead' ? (known?.finishedAtMs ?? nowMs) : null,
    };
  });
}

/** Drover runs no checks on a foreign node, so a service passes as long as its allocation serves. */
function servicesOf(state: State, node: Node, alloc: Allocation, passing: boolean): ServiceInstance[] {
  const job = versionOf(state, alloc).job.spec;
  const [group, assignment] = [groupOf(job, alloc.group), assignmentOf(state, alloc)];
  if (!group || !assignment) return [];
  return resolveServices({ assignment, job, group, node, directory: '', hostEnvironment: {} }).map(
    ({ name, task, portLabel, address, port, tags }) => ({ name, task, portLabel, address, port, tags, passing }),
  );
}

/** Fills in what an agent would have said beside it. */
export function acceptForeignReport(draft: Draft, said: ForeignReport): Refusal | null {
  const { state } = draft;
  const { allocId, description, healthy } = said;
  const alloc = state.allocations.get(allocId);
  if (!alloc) return refuse('not-found', `alloc not found: ${JSON.stringify(allocId)}`);
  const host = asForeign(state.nodes.get(alloc.nodeId));
  if (!host.ok) return host;
  if (said.nodeId !== null && said.nodeId !== alloc.nodeId) {
    return refuse('forbidden', `alloc ${allocId} is on node ${alloc.nodeId}, not on ${JSON.stringify(said.nodeId)}`);
  }
  const assignment = assignmentOf(state, alloc);
  if (!assignment) return refuse('conflict', `alloc ${allocId} may not start until an earlier copy has exited`);

  const status = said.status ?? lastReportedStatus(alloc);
  const serving = status === 'running' && healthy !== false;
  const judges = healthy !== null && assignment.healthWatch?.check !== 'manual';
  const report: AllocationReport = {
    allocId,
    seq: alloc.reportSeq + 1,
    status,
    description,
    serving,
    health: judges ? { round: alloc.healthRound, healthy } : null,
    tasks: said.tasks ?? impliedTasks(draft, alloc, status),
    services: status === 'running' ? servicesOf(state, host.node, alloc, serving) : [],
  };
  draft.emit({ type: 'AllocationReported', report });
  return null;
}
