import { Controller, Get } from '@nestjs/common';
import { deferredDeletions, usageOf } from '#libs/domain';
import { Writes } from '../access/index.js';
import { badRequest, Call, Incoming } from '../http/index.js';
import { rfc3339, type Wire } from '../wire/values.js';
import { Federation } from './federation.js';

@Controller('v1/replication')
export class ReplicationController {
  constructor(
    private readonly federation: Federation,
    private readonly writes: Writes,
  ) {}

  /** It asks nothing of the log, so it answers whatever is down. */
  @Get()
  status(@Incoming() call: Call): string {
    const { peers, standing } = this.federation;
    const { state } = this.writes;
    return call.json({
      Region: peers.local,
      AuthoritativeRegion: peers.authority,
      Index: standing.index,
      AuthorityIndex: standing.authorityIndex,
      CaughtUp: standing.caughtUp,
      LagMs: standing.lagMs,
      LastContact: rfc3339(standing.lastContactMs),
      Error: standing.error,
      DeferredDeletions: deferredDeletions(state).map((shared) => ({
        Kind: shared.kind,
        Name: shared.name,
        Reason: usageOf(state, shared) ?? '',
      })),
    });
  }

  @Get('feed')
  feed(@Incoming() call: Call): Promise<string> {
    return this.federation.feed.page(call);
  }

  @Get('usage')
  usage(@Incoming() call: Call): Promise<Wire> {
    const [kind, name] = [call.query.text('kind'), call.query.text('name')];
    if ((kind !== 'pool' && kind !== 'namespace') || !name)
      throw badRequest('Give a kind (pool or namespace) and a name');
    return this.writes.inspect(call, (state) => ({
      Region: this.writes.region,
      Usage: usageOf(state, { kind, name }) ?? '',
    }));
  }
}
