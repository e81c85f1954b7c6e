import { liveJobsWhere } from '../job/summary.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { DEFAULT_NAMESPACE, type NamespaceCommand } from './model.js';

const NAME = /^[a-zA-Z0-9-]{1,128}$/;

export const namespaceDeciders: Deciders<NamespaceCommand> = {
  ApplyNamespace(draft, { name, description, meta }): Result {
    if (!NAME.test(name)) {
      return refuse('invalid', `invalid namespace name ${JSON.stringify(name)}: use 1 to 128 letters, digits or "-"`);
    }
    draft.emit({ type: 'NamespaceApplied', name, description, meta });
    return DONE;
  },

  DeleteNamespace(draft, { name }): Result {
    if (name === DEFAULT_NAMESPACE) return refuse('invalid', 'the default namespace cannot be deleted');
    if (!draft.state.namespaces.get(name)) return refuse('not-found', 'namespace not found');
    const jobs = liveJobsWhere(draft.state, (spec) => spec.Namespace === name);
    if (jobs) return refuse('conflict', `namespace "${name}" has non-terminal jobs: ${jobs}. Stop them first.`);
    draft.emit({ type: 'NamespaceDeleted', name });
    return DONE;
  },
};
