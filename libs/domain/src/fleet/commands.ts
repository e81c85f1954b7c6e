import { z } from 'zod';
import { id, instant, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { callSchema, declarationSchema, providerNameSchema } from './model.js';

export const fleetCommands = [
  record('ApplyFleet', 1, { declaration: declarationSchema, force: z.boolean() }),

  // From the provisioner.
  record('AdvanceFleet', 1, {}),
  /** Fencing does not reach a provider, so the intent is logged first. `lateMs` bounds how late the call can act. */
  record('BeginCreate', 1, { memberId: id, lateMs: whole }),
  record('ReportCall', 1, { memberId: id, call: callSchema, error: z.string().nullable() }),
  record('ReportListing', 1, {
    provider: providerNameSchema,
    /** How far the log had come, and the time, before the provider was asked. */
    asOfIndex: whole,
    asOfMs: instant,
    machineIds: z.array(id),
    error: z.string().nullable(),
  }),
];
export type FleetCommand = ValueOf<typeof fleetCommands>;
