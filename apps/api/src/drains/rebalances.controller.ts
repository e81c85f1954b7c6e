import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { lenient, previewRebalance, type State } from '#libs/domain';
import { Reads, Writes, type Json } from '../access/index.js';
import { accepted, Call, found, Incoming } from '../http/index.js';
import { flag } from '../wire/fields.js';
import type { Wire } from '../wire/values.js';
import { previewShape, rebalanceShape } from './shape.js';

export const rebalanceBody = lenient({ IncludeStateful: flag });

function movesStateful(call: Call): boolean {
  return call.optionalBody(rebalanceBody).IncludeStateful;
}

function describeLatest(call: Call, state: State, pool: string): Wire {
  found(state.pools.get(pool), 'node pool');
  const ofPool = state.rebalances.all().filter((rebalance) => rebalance.pool === pool);
  return rebalanceShape(
    call.acl,
    state,
    found(ofPool.sort((a, b) => a.createIndex - b.createIndex).at(-1), 'rebalance'),
  );
}

@Controller('v1/node/pool/:name/rebalance')
export class RebalancesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Put()
  async start(@Incoming() call: Call, @Param('name') pool: string): Promise<Wire> {
    const { createdId = null } = await this.writes.send(call, {
      type: 'StartRebalance',
      pool,
      stateful: movesStateful(call),
    });
    const { state } = this.writes;
    return rebalanceShape(call.acl, state, found(state.rebalances.get(createdId), 'rebalance'));
  }

  @Put('plan')
  preview(@Incoming() call: Call, @Param('name') pool: string): Promise<Wire> {
    const stateful = movesStateful(call);
    return this.writes.inspect(call, (state, inputs) =>
      previewShape(call.acl, accepted(previewRebalance(state, pool, inputs, stateful))),
    );
  }

  @Get()
  latest(@Incoming() call: Call, @Param('name') pool: string): Promise<Json> {
    return this.reads.live(call, (state) => describeLatest(call, state, pool));
  }

  @Delete()
  async cancel(@Incoming() call: Call, @Param('name') pool: string): Promise<Wire> {
    await this.writes.send(call, { type: 'CancelRebalance', pool });
    return describeLatest(call, this.writes.state, pool);
  }
}
