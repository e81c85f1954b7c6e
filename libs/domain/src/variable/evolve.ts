import type { Evolvers } from '../state/evolve.js';
import { indexesAt, stampsAt } from '../state/stamps.js';
import type { Moment } from '../state/state.js';
import { variableKey, type LockTerms, type Variable, type VariableEvent } from './model.js';

function heldFrom(at: Moment, terms: LockTerms | null): Variable['lock'] {
  return terms && { ...terms, lapsesAtMs: at.timeMs + terms.ttlMs + terms.delayMs };
}

export const variableEvolvers: Evolvers<VariableEvent> = {
  VariablePut({ variables }, { type: _, lock, ...content }, at): void {
    variables.put({ ...content, lock: heldFrom(at, lock), ...stampsAt(at, variables.get(variableKey(content))) });
  },
  // Its index stays, so that no check-and-set fails and no template is rendered again.
  VariableResealed({ variables }, { type: _, sealed, ...name }): void {
    const variable = variables.get(variableKey(name));
    if (variable) variables.put({ ...variable, sealed });
  },
  VariableDeleted({ variables }, name): void {
    variables.remove(variableKey(name));
  },
  VariableLockRenewed({ variables }, name, at): void {
    const variable = variables.get(variableKey(name));
    if (variable) variables.put({ ...variable, lock: heldFrom(at, variable.lock) });
  },
  VariableLockReleased({ variables }, name, at): void {
    const variable = variables.get(variableKey(name));
    if (variable) variables.put({ ...variable, lock: null, ...indexesAt(at, variable) });
  },
};
