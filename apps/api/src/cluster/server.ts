import type { RegionLog } from '#libs/log';
import { Metrics } from '#libs/metrics';
import type { Projection } from '#libs/projections';
import { HttpError } from '../http/index.js';
import { apiGauges } from '../metrics/api-gauges.js';
import type { ApiOptions } from '../options.js';
import type { Federation, Peers } from '../regions/index.js';

/** What this API instance knows of itself. */
export class Server {
  readonly version: string;
  readonly metrics: Metrics;
  private readonly log: RegionLog;

  constructor(
    private readonly options: ApiOptions,
    private readonly projection: Projection,
    private readonly federation: Federation,
  ) {
    ({ log: this.log, version: this.version } = options);
    this.metrics = new Metrics(this.version, () => this.assertReady());
    this.measure(this.metrics);
  }

  measure(metrics: Metrics): void {
    metrics.addRegion(this.log);
    metrics.addGauges(apiGauges(this.options, this.projection, this.federation));
  }

  get region(): string {
    return this.log.region;
  }

  get peers(): Peers {
    return this.federation.peers;
  }

  /** Throws a 503 that says why, unless a user's writes and reads would both work. */
  async assertReady(): Promise<void> {
    await this.log.caughtUp();
    const { writer, index } = this.log.state.position;
    if (writer === null) throw new HttpError(503, 'No cluster leader: no reconciler has taken over this region yet');
    if (index === 0) throw new HttpError(503, 'Not ready: the reconciler has yet to make its first commit');
    const problem = this.log.topics.writeFailure ?? this.projection.problem;
    if (problem !== null) throw new HttpError(503, `Not ready: ${problem}`);
    // An idle projector would not have noticed that its database has gone.
    await this.projection.read(() => Promise.resolve());
  }

  /** Section, key and text, as `nomad agent-info` prints them. */
  stats(): Record<string, Record<string, string>> {
    const { logId, epoch, writer, index } = this.log.state.position;
    const { backlogRows, blockedReads } = this.projection.load;
    const { standing } = this.federation;
    return {
      drover: { region: this.region, version: this.version },
      log: { id: logId ?? '', index: String(index), epoch: String(epoch), writer: writer?.instance ?? '' },
      projection: {
        status: this.projection.problem ?? 'ready',
        backlog_rows: String(backlogRows),
        blocked_reads: String(blockedReads),
      },
      replication: {
        authoritative_region: this.peers.authority,
        index: String(standing.index),
        authority_index: String(standing.authorityIndex),
        caught_up: String(standing.caughtUp),
        lag_ms: String(standing.lagMs),
        error: standing.error,
      },
      runtime: { node: process.version, arch: process.arch, 'kernel.name': process.platform },
    };
  }
}
