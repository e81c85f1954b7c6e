import { refuseIfFollower } from '../region/authority.js';
import { usageOf } from '../region/usage.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { DEFAULT_NAMESPACE, type NamespaceCommand } from './model.js';
import { refusePoolRules } from './pools.js';

const NAME = /^[a-zA-Z0-9-]{1,128}$/;

export const namespaceDeciders: Deciders<NamespaceCommand> = {
  ApplyNamespace(draft, { type: _, ...settings }): Result {
    const { name, pools } = settings;
    if (!NAME.test(name)) {
      return refuse('invalid', `invalid namespace name ${JSON.stringify(name)}: use 1 to 128 letters, digits or "-"`);
    }
    const refusal = refuseIfFollower(draft.state) ?? (pools && refusePoolRules(draft.state, pools));
    if (refusal) return refusal;
    draft.emit({ type: 'NamespaceApplied', ...settings });
    return DONE;
  },

  DeleteNamespace(draft, { name }): Result {
    if (name === DEFAULT_NAMESPACE) return refuse('invalid', 'the default namespace cannot be deleted');
    const refusal = refuseIfFollower(draft.state);
    if (refusal) return refusal;
    if (!draft.state.namespaces.get(name)) return refuse('not-found', 'namespace not found');
    const usage = usageOf(draft.state, { kind: 'namespace', name });
    if (usage) return refuse('conflict', `namespace "${name}" ${usage}`);
    draft.emit({ type: 'NamespaceDeleted', name });
    return DONE;
  },
};
