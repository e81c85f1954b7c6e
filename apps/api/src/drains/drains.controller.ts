import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { previewDrain, type State } from '#libs/domain';
import { each, readPage, Reads, Writes, type Json } from '../access/index.js';
import { accepted, Call, found, Incoming } from '../http/index.js';
import { nodeWritten } from '../nodes/written.js';
import type { Wire } from '../wire/values.js';
import { nodeDrainCommand, operationCommand, operationRequest, previewedDrain } from './requests.js';
import { operationShape, previewShape, progressShape } from './shape.js';

function describeOperation(call: Call, state: State, id: string | undefined): Wire {
  return operationShape(call.acl, state, found(state.drainOperations.get(id ?? null), 'drain'));
}

@Controller('v1')
export class DrainsController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Put('node/:id/drain')
  async drainNode(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    return nodeWritten(await this.writes.send(call, nodeDrainCommand(call, nodeId)));
  }

  @Put('node/:id/drain/plan')
  previewNode(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    const command = previewedDrain(call, nodeId);
    return this.writes.inspect(call, (state, inputs) =>
      previewShape(call.acl, accepted(previewDrain(state, command, inputs))),
    );
  }

  @Get('node/:id/drain')
  progress(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Json> {
    return this.reads.live(call, (state) => progressShape(call.acl, state, found(state.nodes.get(nodeId), 'node')));
  }

  @Get('drains')
  list(@Incoming() call: Call): Promise<Json> {
    const present = each<'drainOperations'>(({ row }) => operationShape(call.acl, this.writes.state, row));
    return this.reads.stored(call, (reader) => readPage(reader, call.query, { table: 'drainOperations' }, present), {
      keep: false,
    });
  }

  @Put('drains')
  async start(@Incoming() call: Call): Promise<Wire> {
    const request = operationRequest(call);
    const command = await this.writes.inspect(call, (state) => operationCommand(state, request));
    const { createdId } = await this.writes.send(call, command);
    return describeOperation(call, this.writes.state, createdId);
  }

  @Put('drains/plan')
  preview(@Incoming() call: Call): Promise<Wire> {
    const request = operationRequest(call);
    return this.writes.inspect(call, (state, inputs) =>
      previewShape(call.acl, accepted(previewDrain(state, operationCommand(state, request), inputs))),
    );
  }

  @Get('drain/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.live(call, (state) => describeOperation(call, state, id));
  }

  @Delete('drain/:id')
  async cancel(@Incoming() call: Call, @Param('id') operationId: string): Promise<Wire> {
    const markEligible = call.query.flag('mark_eligible', true);
    await this.writes.send(call, { type: 'CancelDrainOperation', operationId, markEligible });
    return describeOperation(call, this.writes.state, operationId);
  }
}
