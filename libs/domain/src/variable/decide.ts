import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import { variableKey, type Variable, type VariableCommand, type VariableName } from './model.js';
import { problemWithVariablePath } from './paths.js';

function lockOn(draft: Draft, name: VariableName): Variable['lock'] {
  const lock = draft.state.variables.get(variableKey(name))?.lock;
  return lock && draft.nowMs < draft.dueAt(lock.lapsesAtMs) ? lock : null;
}

function refuseChange(draft: Draft, name: VariableName, expectedIndex: number | null, lockId?: string): Refusal | null {
  const held = lockOn(draft, name);
  if (held && held.id !== lockId) return refuse('conflict', 'the variable is locked');
  const index = draft.state.variables.get(variableKey(name))?.modifyIndex ?? 0;
  if (expectedIndex === null || expectedIndex === index) return null;
  return refuse('conflict', `the variable's index is ${index}, not ${expectedIndex}`);
}

function refuseUnlessHeld(draft: Draft, name: VariableName, lockId: string): Refusal | null {
  if (!draft.state.variables.get(variableKey(name))) return refuse('not-found', 'variable not found');
  const held = lockOn(draft, name);
  if (!held) return refuse('conflict', 'the variable is not locked');
  return held.id === lockId ? null : refuse('conflict', 'another holds the lock of the variable');
}

/** So that an API with the wrong key, or with only a retired one, cannot write what the others cannot read. */
function refuseOtherKey({ state }: Draft, heldKeyIds: readonly string[]): Refusal | null {
  const unreadable = state.variables.all().find(({ sealed }) => !heldKeyIds.includes(sealed.keyId));
  if (!unreadable) return null;
  return refuse(
    'invalid',
    `This region has variables encrypted with the key ${unreadable.sealed.keyId}, but this API has only ${heldKeyIds.join(', ')}. ` +
      'Give it that key. If that is lost, purge those variables first.',
  );
}

export const variableDeciders: Deciders<VariableCommand> = {
  PutVariable(draft, { namespace, path, sealed, heldKeyIds, expectedIndex, lock, acquires }): Result {
    const name = { namespace, path };
    const problem = problemWithVariablePath(path);
    if (problem) return refuse('invalid', problem);
    if (!draft.state.namespaces.get(namespace)) {
      return refuse('invalid', `namespace ${JSON.stringify(namespace)} does not exist`);
    }
    const refusal = refuseOtherKey(draft, heldKeyIds) ?? refuseChange(draft, name, expectedIndex, lock?.id);
    if (refusal) return refusal;
    const held = lockOn(draft, name);
    const kept = held && { id: held.id, ttlMs: held.ttlMs, delayMs: held.delayMs };
    draft.emit({ type: 'VariablePut', ...name, sealed, lock: acquires ? lock : kept });
    return DONE;
  },

  ResealVariable(draft, { type: _, sealed, expectedIndex, ...name }): Result {
    const isUnchanged = draft.state.variables.get(variableKey(name))?.modifyIndex === expectedIndex;
    if (isUnchanged) draft.emit({ type: 'VariableResealed', ...name, sealed });
    return DONE;
  },

  DeleteVariable(draft, { type: _, expectedIndex, ...name }): Result {
    const refusal = refuseChange(draft, name, expectedIndex);
    if (refusal) return refusal;
    if (draft.state.variables.get(variableKey(name))) draft.emit({ type: 'VariableDeleted', ...name });
    return DONE;
  },

  RenewVariableLock(draft, { type: _, lockId, ...name }): Result {
    const refusal = refuseUnlessHeld(draft, name, lockId);
    if (refusal) return refusal;
    draft.emit({ type: 'VariableLockRenewed', ...name });
    return DONE;
  },

  ReleaseVariableLock(draft, { type: _, lockId, ...name }): Result {
    const refusal = refuseUnlessHeld(draft, name, lockId);
    if (refusal) return refusal;
    draft.emit({ type: 'VariableLockReleased', ...name });
    return DONE;
  },
};
