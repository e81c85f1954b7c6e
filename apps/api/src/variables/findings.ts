// What a task's templates are told of variables, from the replica.
import { consulKey, consulKeys, mayReadVariable, variableKey } from '#libs/domain';
import type { Finding, Items, State, Variable, VariableHeading, VariableReader } from '#libs/domain';
import { KeyError, type Keyring } from './keyring.js';

export interface VariableNeed {
  readonly kind: 'variable' | 'variables' | 'key' | 'keys';
  readonly name: string;
}

function headingOf({ sealed: _sealed, lock: _lock, ...heading }: Variable): VariableHeading {
  return heading;
}

function find(state: State, keyring: Keyring, reader: VariableReader, { kind, name }: VariableNeed): Finding {
  const { namespace, jobId } = reader;
  const at = (path: string): Variable | undefined => state.variables.get(variableKey({ namespace, path }));
  const all = (): Variable[] => state.variablesByNamespace.get(namespace);
  const itemsAt = (path: string): Items | undefined => {
    const variable = at(path);
    return variable && keyring.open(variable);
  };
  switch (kind) {
    case 'variable': {
      if (!mayReadVariable(state, reader, name)) {
        const why = reader.confined
          ? `is outside nomad/jobs/${jobId} and consul/, which is all that the task may read under ACLs`
          : `belongs to another job than "${jobId}"`;
        return { kind: 'forbidden', reason: `Permission denied: "${name}" ${why}` };
      }
      const variable = at(name);
      if (!variable) break;
      return { kind, heading: headingOf(variable), items: [...keyring.open(variable)] };
    }
    case 'variables': {
      const listed = all().filter(({ path }) => path.startsWith(name) && mayReadVariable(state, reader, path));
      return { kind, headings: listed.sort((a, b) => (a.path < b.path ? -1 : 1)).map(headingOf) };
    }
    case 'key': {
      const text = consulKey(name, itemsAt);
      if (text === undefined) break;
      return { kind: 'text', text };
    }
    case 'keys': {
      const paths = all().map(({ path }) => path);
      return { kind, pairs: consulKeys(name, paths, itemsAt) };
    }
  }
  return { kind: 'absent' };
}

export function findVariables(state: State, keyring: Keyring, reader: VariableReader, need: VariableNeed): Finding {
  try {
    return find(state, keyring, reader, need);
  } catch (error) {
    if (error instanceof KeyError) return { kind: 'unavailable', reason: error.message };
    throw error;
  }
}
