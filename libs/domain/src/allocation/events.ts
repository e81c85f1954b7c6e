import { z } from 'zod';
import { id, instant, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { migrationSchema, placementSchema, stopReasonSchema } from './model.js';
import { allocationReportSchema } from './report.js';

export const allocationEvents = [
  record('AllocationPlaced', 1, { placement: placementSchema }),
  record('AllocationUpdated', 1, { allocId: id, jobVersion: whole, evalId: id, deploymentId: id.nullable() }),
  record('AllocationStopped', 1, { allocId: id, reason: stopReasonSchema, skipShutdownDelay: z.boolean() }),
  record('AllocationReported', 1, { report: allocationReportSchema }),
  record('AllocationJudged', 1, { allocId: id, healthy: z.boolean() }),
  record('AllocationDisconnected', 1, { allocId: id, lostAtMs: instant }),
  record('AllocationReconnected', 1, { allocId: id }),
  record('AllocationLost', 1, { allocId: id }),
  record('RescheduleDeferred', 1, { allocId: id, evalId: id }),
  record('MigrationStarted', 1, { allocId: id, migration: migrationSchema }),
  record('MigrationCancelled', 1, { allocId: id }),
];
export type AllocationEvent = ValueOf<typeof allocationEvents>;
