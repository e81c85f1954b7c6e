import { z } from 'zod';
import { id, indexes } from '../schema/fields.js';
import type { ValueOf } from '../schema/versioned.js';

export const receiptSchema = z.object({ key: id, ...indexes });
export type Receipt = z.infer<typeof receiptSchema>;

export const inboxPositionSchema = z.object(indexes);
export type InboxPosition = z.infer<typeof inboxPositionSchema>;

export const inboxCommands: never[] = [];
export const inboxEvents: never[] = [];
export type InboxCommand = ValueOf<typeof inboxCommands>;
export type InboxEvent = ValueOf<typeof inboxEvents>;
