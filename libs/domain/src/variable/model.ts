import { z } from 'zod';
import { id, indexes } from '../schema/fields.js';
import type { ValueOf } from '../schema/versioned.js';

export const variableSchema = z.object({ namespace: id, path: id, ...indexes });
export type Variable = z.infer<typeof variableSchema>;

export function variableKey({ namespace, path }: { readonly namespace: string; readonly path: string }): string {
  return `${namespace}/${path}`;
}

export const variableCommands: never[] = [];
export const variableEvents: never[] = [];
export type VariableCommand = ValueOf<typeof variableCommands>;
export type VariableEvent = ValueOf<typeof variableEvents>;
