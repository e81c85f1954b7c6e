import { Controller, Put } from '@nestjs/common';
import { Writes } from '../access/index.js';
import { Call, Incoming } from '../http/index.js';

/** Each round is a commit. This many clear any state that fits in memory, and end a request that garbage outruns. */
const MAX_COLLECTION_ROUNDS = 1000;

@Controller('v1/system')
export class SystemController {
  constructor(private readonly writes: Writes) {}

  @Put('gc')
  async collect(@Incoming() call: Call): Promise<void> {
    for (let round = 0; round < MAX_COLLECTION_ROUNDS; round++) {
      const { more } = await this.writes.send(call, { type: 'CollectGarbage' });
      if (!more) return;
    }
  }

  /** Summaries are derived from allocations, so they cannot drift and there is nothing to repair. */
  @Put('reconcile/summaries')
  reconcileSummaries(@Incoming() call: Call): Promise<void> {
    return this.writes.inspect(call, () => undefined);
  }
}
