import type { Pool } from '#libs/domain';
import { indexesOf, type Wire } from '../wire/values.js';

function schedulerShape({ algorithm, memoryOversubscription }: Pool): Wire | null {
  if (algorithm === undefined && memoryOversubscription === undefined) return null;
  return { SchedulerAlgorithm: algorithm ?? '', MemoryOversubscriptionEnabled: memoryOversubscription };
}

export function poolShape(pool: Pool): Wire {
  return {
    Name: pool.name,
    Description: pool.description,
    Meta: pool.meta,
    SchedulerConfiguration: schedulerShape(pool),
    NodeIdentityTTL: 0,
    Hash: null,
    ...indexesOf(pool),
  };
}
