import { refuseCall, type QuestionOf, type Reply } from '#libs/client';
import { assignmentOf, hasEnded, isPredecessor } from '#libs/domain';
import type { Asking } from './asking.js';

/** A disk is read only by the copy that takes it over. */
export async function answerReadDisk({ allocId, from }: QuestionOf<'readDisk'>, asking: Asking): Promise<Reply> {
  const { alloc, options } = asking;
  const source = hasEnded(alloc) ? null : assignmentOf(options.log.state, alloc)?.diskFrom;
  // A copy in between, on a node that was given up for lost, may since have turned out to hold the data.
  if (!source || !isPredecessor(options.log.state, allocId, alloc))
    return refuseCall('not-found', 'that disk is not, or no longer, for this allocation');
  const outcome = await asking.callNode({ id: source.allocId, nodeId: source.nodeId }, { method: 'readDisk', from });
  if (outcome.kind === 'disk' || outcome.kind === 'refused') return outcome;
  return refuseCall('internal', `its node answered with ${outcome.kind}`);
}
