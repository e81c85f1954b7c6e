import { z } from 'zod';
import { id, instant, stamps, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

const name = { namespace: id, path: id };
export type VariableName = { readonly namespace: string; readonly path: string };

/** A variable's items, encrypted. Only the API can open them. */
const sealed = z.object({ keyId: id, box: id });
export type Sealed = z.infer<typeof sealed>;

/** A lock lapses once it has gone unrenewed for its time to live, and then for its delay. */
const lockTerms = z.object({ id, ttlMs: whole, delayMs: whole });
export type LockTerms = z.infer<typeof lockTerms>;

/** A lapsed lock stays in the row until the next write. */
export function liveLockOf({ lock }: Pick<Variable, 'lock'>, nowMs: number): Variable['lock'] {
  return lock && lock.lapsesAtMs > nowMs ? lock : null;
}

export const variableSchema = z.object({
  ...name,
  sealed,
  lock: lockTerms.extend({ lapsesAtMs: instant }).nullable(),
  ...stamps,
});
export type Variable = z.infer<typeof variableSchema>;

export function variableKey({ namespace, path }: VariableName): string {
  return `${namespace}/${path}`;
}

/** The `ModifyIndex` that it must have: 0 if it must not exist, and null for any. */
const expectedIndex = whole.nullable();

/** Every key that the sending API holds. */
const heldKeyIds = z.array(id);

export const variableCommands = [
  // With `acquires`, it takes the lock. Otherwise `lock` only proves that the sender holds it.
  record('PutVariable', 1, {
    ...name,
    sealed,
    heldKeyIds,
    expectedIndex,
    lock: lockTerms.nullable(),
    acquires: z.boolean(),
  }),
  // The same items under another key. It changes nothing if they have been written since `expectedIndex`.
  record('ResealVariable', 1, { ...name, sealed, expectedIndex: whole }),
  record('DeleteVariable', 1, { ...name, expectedIndex }),
  record('RenewVariableLock', 1, { ...name, lockId: id }),
  record('ReleaseVariableLock', 1, { ...name, lockId: id }),
];
export const variableEvents = [
  record('VariablePut', 1, { ...name, sealed, lock: lockTerms.nullable() }),
  record('VariableResealed', 1, { ...name, sealed }),
  record('VariableDeleted', 1, name),
  record('VariableLockRenewed', 1, name),
  record('VariableLockReleased', 1, name),
];
export type VariableCommand = ValueOf<typeof variableCommands>;
export type VariableEvent = ValueOf<typeof variableEvents>;
