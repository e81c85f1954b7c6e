import type { Authorizer, Dated, Subject } from '#libs/domain';
import type { StreamEvent, Topic } from './events.js';

function keysIn(table: string, subjects: readonly Subject[]): string[] {
  return subjects.flatMap((subject) => (subject.startsWith(`${table} `) ? subject.slice(table.length + 1) : []));
}

/** An entry belongs to the job that it is about, wherever else it is listed; failing that, to its node or pool. */
export function seesEntry(acl: Authorizer, { about, event }: Pick<Dated, 'about' | 'event'>): boolean {
  if (acl.isManagement) return true;
  const jobs = keysIn('jobs', about);
  if (jobs.some(acl.seesJob)) return true;
  // A rebalance is listed with the jobs that it moves, and names none of them.
  if (jobs.length > 0 && event !== 'RebalanceStarted') return false;
  if (keysIn('nodes', about).length > 0) return acl.area('node', 'read');
  // Only its own history lists an allocation's collection, and that is checked as a whole.
  return keysIn('allocations', about).length > 0 || keysIn('pools', about).some((name) => acl.pool(name, 'read'));
}

/** Whether the topic could hold anything for this caller, in the namespace or, without one, in any. */
export function seesTopic(acl: Authorizer, topic: Topic, namespace: string | undefined): boolean {
  if (topic === 'Node') return acl.area('node', 'read');
  if (topic === 'NodePool') return acl.somePool('read');
  return namespace === undefined ? acl.someNamespace('read-job') : acl.namespace(namespace, 'read-job');
}

export function seesEvent(acl: Authorizer, { topic, key, namespace }: StreamEvent): boolean {
  return topic === 'NodePool' ? acl.pool(key, 'read') : seesTopic(acl, topic, namespace);
}
