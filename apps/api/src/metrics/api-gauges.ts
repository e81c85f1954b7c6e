import { decodeBookmark, inboxPositionOf } from '#libs/domain';
import type { Mailbox, RegionLog } from '#libs/log';
import type { Gauge } from '#libs/metrics';
import type { Projection } from '#libs/projections';
import { resume } from '../inbox/resume.js';
import type { ApiOptions } from '../options.js';
import type { Federation } from '../regions/index.js';

/** Worked out as a reader finds its place, so it is the same at every API, and grows when none is reading. */
async function inboxLag(log: RegionLog, mailbox: Mailbox): Promise<number> {
  const position = inboxPositionOf(log.state);
  const bookmark = await mailbox.lastBookmark();
  const survey = await mailbox.survey();
  const { partitions } = resume(survey, position, bookmark === null ? undefined : decodeBookmark(bookmark));
  return survey.partitions.reduce(
    (sum, { first, end }, at) => sum + end - Math.max(first, partitions[at]?.from ?? 0),
    0,
  );
}

export function apiGauges({ log, mailbox }: ApiOptions, projection: Projection, federation: Federation): Gauge[] {
  return [
    {
      name: 'drover_projection_lag_commits',
      help: 'Commits that the replica has, and the database does not',
      read: () => projection.lag.objects,
    },
    {
      name: 'drover_history_lag_commits',
      help: 'Commits that the replica has, and the tables of history do not',
      read: () => projection.lag.history,
    },
    {
      name: 'drover_waiting_queries',
      help: 'Blocking queries and streams that wait for a change',
      read: () => projection.load.blockedReads,
    },
    {
      name: 'drover_inbox_lag_records',
      help: 'Records of the inbox topic that have no receipt yet',
      read: () => (mailbox ? inboxLag(log, mailbox) : 0),
    },
    {
      name: 'drover_replication_lag_seconds',
      help: 'How long this region has not been known to hold all that the authoritative region has',
      read: () => federation.standing.lagMs / 1000,
    },
  ];
}
