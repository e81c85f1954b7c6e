import type { GcEvent } from '../gc/model.js';
import type { Fact, Tellers } from './fact.js';
import type { Scene } from './scene.js';
import { rowSubject } from './subjects.js';
import { theAllocation, theJob, theNode } from './words.js';

function nameOf(scene: Scene, table: GcEvent['table'], key: string): string | undefined {
  const alloc = table === 'allocations' && scene.row(table, key);
  const job = table === 'jobs' && scene.row(table, key);
  const node = table === 'nodes' && scene.row(table, key);
  return (alloc && theAllocation(alloc)) || (job && theJob(job)) || (node && theNode(node)) || undefined;
}

export const collectionTellers: Tellers<GcEvent> = {
  GarbageCollected: ({ table, keys }, scene) =>
    keys.flatMap((key): Fact[] => {
      const name = nameOf(scene, table, key);
      return name ? [{ summary: `${name} was garbage-collected`, about: [rowSubject(table, key)] }] : [];
    }),
};
