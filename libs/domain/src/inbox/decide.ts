import type { NodeProfile } from '../node/model.js';
import { registerNode } from '../node/register.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { asForeign, FOREIGN_SECRET_HASH } from './foreign-node.js';
import { acceptForeignReport } from './foreign-report.js';
import type { InboxCommand } from './model.js';

function register(draft: Draft, nodeId: string, profile: NodeProfile): Result {
  return registerNode(draft, { type: 'RegisterNode', nodeId, secretHash: FOREIGN_SECRET_HASH, profile, reports: [] });
}

export const inboxDeciders: Deciders<InboxCommand> = {
  AnswerMessage: (_draft, { error, createdId }): Result =>
    error === null ? { ok: true, createdId } : refuse('invalid', error),

  RegisterForeignNode(draft, { nodeId, profile, eligible }): Result {
    const known = draft.state.nodes.get(nodeId);
    const own = known && asForeign(known);
    if (own && !own.ok) return own;
    // A machine of the fleet runs an agent.
    const result = register(draft, nodeId, { ...profile, memberId: null });
    // From then on, eligibility is the operator's to set.
    if (result.ok && !known && !eligible) draft.emit({ type: 'EligibilitySet', nodeId, eligible });
    return result;
  },

  ReviveForeignNode(draft, { nodeId }): Result {
    const own = asForeign(draft.state.nodes.get(nodeId));
    return own.ok ? register(draft, nodeId, own.node) : own;
  },

  ReportForeignAllocations(draft, { reports }): Result {
    for (const report of reports) {
      const refusal = acceptForeignReport(draft, report);
      if (refusal) return refusal;
    }
    return DONE;
  },
};
