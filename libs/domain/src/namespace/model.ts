import { z } from 'zod';
import { id, indexes, labels } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const DEFAULT_NAMESPACE = 'default';

const settings = { name: id, description: z.string(), meta: labels };

export const namespaceSchema = z.object({ ...settings, ...indexes });
export type Namespace = z.infer<typeof namespaceSchema>;

export const namespaceCommands = [record('ApplyNamespace', 1, settings), record('DeleteNamespace', 1, { name: id })];
export const namespaceEvents = [record('NamespaceApplied', 1, settings), record('NamespaceDeleted', 1, { name: id })];
export type NamespaceEvent = ValueOf<typeof namespaceEvents>;
export type NamespaceCommand = ValueOf<typeof namespaceCommands>;
