import { z } from 'zod';
import { id } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { foldedReportSchema } from './report-run.js';

export const allocationCommands = [
  // One API instance gathers the reports of all its nodes into one command.
  record('ReportAllocations', 1, {
    nodes: z.array(z.object({ nodeId: id, reports: z.array(foldedReportSchema) })),
  }),
  record('StopAllocation', 1, { allocId: id, skipShutdownDelay: z.boolean() }),
];
export type AllocationCommand = ValueOf<typeof allocationCommands>;
