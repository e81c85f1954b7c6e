import { z } from 'zod';
import { id, indexes } from '../schema/fields.js';
import type { ValueOf } from '../schema/versioned.js';

export const importedSchema = z.object({ key: id, ...indexes });
export type Imported = z.infer<typeof importedSchema>;

export const importCommands: never[] = [];
export const importEvents: never[] = [];
export type ImportCommand = ValueOf<typeof importCommands>;
export type ImportEvent = ValueOf<typeof importEvents>;
