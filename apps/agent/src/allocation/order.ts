import { groupOf, type AllocationContext, type Assignment, type JobDocument } from '#libs/domain';
import type { LocalNode } from '../node/local-node.js';
import type { Order } from '../store/records.js';

/** Keeps the allocation's own group only. */
export function orderOf(assignment: Assignment, { v, spec }: JobDocument): Order {
  const TaskGroups = spec.TaskGroups.filter((group) => group.Name === assignment.group);
  return { type: 'order', assignment, job: { v, spec: { ...spec, TaskGroups } } };
}

export function contextOf(
  { assignment, job: { spec: job } }: Order,
  node: LocalNode,
  directory: string,
): AllocationContext {
  const group = groupOf(job, assignment.group);
  if (!group) throw new Error(`Job ${job.ID} has no group ${assignment.group}`);
  return { assignment, job, group, node: node.factsAt(assignment.address), directory, hostEnvironment: process.env };
}
