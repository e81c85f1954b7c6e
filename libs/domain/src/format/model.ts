import { z } from 'zod';
import { id, indexes } from '../schema/fields.js';
import type { ValueOf } from '../schema/versioned.js';

export const formatSchema = z.object({ id, ...indexes });
export type Format = z.infer<typeof formatSchema>;

export const formatCommands: never[] = [];
export const formatEvents: never[] = [];
export type FormatCommand = ValueOf<typeof formatCommands>;
export type FormatEvent = ValueOf<typeof formatEvents>;
