import { hasEnded, jobKey, type Authorizer, type Node, type Resources, type State } from '#libs/domain';
import { rfc3339, type Wire } from '../wire/values.js';

function amountsShape({ cpuMhz, memoryMiB, diskMiB }: Resources, less?: Resources): Wire {
  return {
    CPU: cpuMhz - (less?.cpuMhz ?? 0),
    MemoryMB: memoryMiB - (less?.memoryMiB ?? 0),
    DiskMB: diskMiB - (less?.diskMiB ?? 0),
  };
}

function jobsOn(acl: Authorizer, state: State, nodeId: string): Wire[] {
  const jobs = new Map<string, { Namespace: string; JobID: string; Count: number }>();
  for (const alloc of state.allocationsByNode.get(nodeId)) {
    if (hasEnded(alloc) || !acl.namespace(alloc.namespace, 'read-job')) continue;
    const job = jobs.get(jobKey(alloc)) ?? { Namespace: alloc.namespace, JobID: alloc.jobId, Count: 0 };
    job.Count++;
    jobs.set(jobKey(alloc), job);
  }
  return [...jobs.values()];
}

/** A node as the scheduler sees it. `Allocated` is of the whole, also where the caller sees only some of the jobs. */
export function usageShape(acl: Authorizer, state: State, node: Node): Wire {
  const { lastDrain } = node;
  return {
    ID: node.id,
    Name: node.name,
    NodePool: node.pool,
    Datacenter: node.datacenter,
    Status: node.status,
    Drain: node.drain !== null,
    SchedulingEligibility: node.eligible ? 'eligible' : 'ineligible',
    LastDrain: lastDrain && { Status: lastDrain.status, StartedAt: rfc3339(lastDrain.startedAtMs) },
    Capacity: amountsShape(node.resources, node.reserved),
    Allocated: amountsShape(state.usage.of(node.id)),
    Jobs: jobsOn(acl, state, node.id),
  };
}
