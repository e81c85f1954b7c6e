import { registerNode } from '../node/register.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import { asForeign } from './foreign-node.js';
import { acceptForeignReport } from './foreign-report.js';
import type { InboxCommand } from './model.js';

export const inboxDeciders: Deciders<InboxCommand> = {
  AnswerMessage: (_draft, { error }): Result => (error === null ? DONE : refuse('invalid', error)),

  ReviveForeignNode(draft, { nodeId }): Result {
    const found = asForeign(draft.state.nodes.get(nodeId));
    if (!found.ok) return found;
    const { node } = found;
    return registerNode(draft, {
      type: 'RegisterNode',
      nodeId,
      secretHash: node.secretHash,
      profile: node,
      reports: [],
    });
  },

  ReportForeignAllocations(draft, { reports }): Result {
    for (const report of reports) {
      const refusal = acceptForeignReport(draft, report);
      if (refusal) return refusal;
    }
    return DONE;
  },
};
