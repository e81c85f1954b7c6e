import type { Bookmark, InboxPosition } from '#libs/domain';
import type { Survey } from '#libs/log';

/** Where to go on in one partition. */
export interface Resumption {
  /** The first offset that has no receipt on the topic. It may be gone, if it is before the partition's first. */
  readonly from: number;
  /** Messages before this offset have taken effect, and lack at most their receipts. */
  readonly consumedBefore: number;
}

export interface Resumed {
  readonly partitions: readonly Resumption[];
  /** Why what was known of the topic no longer holds. */
  readonly surprises: readonly string[];
}

/**
 * The log knows what has taken effect, and the receipts topic what has been answered. The latter is usually ahead, since
 * heartbeats, repeats and garbage make no commit.
 */
export function resume(survey: Survey, position: InboxPosition | undefined, bookmark: Bookmark | undefined): Resumed {
  const logged = position?.topicId === survey.topicId ? position : undefined;
  const marked = bookmark?.topicId === survey.topicId ? bookmark : undefined;
  const surprises: string[] = [];
  if ((position ?? bookmark) && !(logged ?? marked))
    surprises.push('The inbox topic is not the one that was read before');
  const partitions = survey.partitions.map(({ end }, index): Resumption => {
    const { answeredBefore = 0, consumedBefore = 0 } =
      logged?.partitions.find((each) => each.partition === index) ?? {};
    const from = marked?.answeredBefore[index] ?? answeredBefore;
    if (Math.max(from, consumedBefore) <= end) return { from, consumedBefore };
    surprises.push(`Partition ${index} of the inbox topic has lost its end: it stops at offset ${end}`);
    return { from: 0, consumedBefore: 0 };
  });
  return { partitions, surprises };
}
