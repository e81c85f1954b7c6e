import { Controller, Get, Param, Put } from '@nestjs/common';
import { Reads, Writes, type Json } from '../access/index.js';
import { listAllocations } from '../allocations/queries.js';
import { eligibilityCommand } from '../drains/requests.js';
import { Call, found, Incoming } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { listNodes } from './queries.js';
import { nodeShape } from './shape.js';
import { usageShape } from './usage.js';
import { nodeWritten } from './written.js';

@Controller('v1')
export class NodesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get('nodes')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) => listNodes(reader, call.query));
  }

  @Get('nodes/usage')
  usage(@Incoming() call: Call): Promise<Json> {
    const prefix = call.query.text('prefix') ?? '';
    return this.reads.live(call, (state) =>
      state.nodes.all().flatMap((node) => (node.id.startsWith(prefix) ? usageShape(call.acl, state, node) : [])),
    );
  }

  @Get('node/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.polled(call, async (reader) => nodeShape(found(await reader.get('nodes', id), 'node').row));
  }

  @Get('node/:id/allocations')
  allocations(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.stored(call, (reader) => listAllocations(reader, call.query, { scope: ['node', id] }));
  }

  @Put('node/:id/eligibility')
  async setEligibility(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    return nodeWritten(await this.writes.send(call, eligibilityCommand(call, nodeId)));
  }

  @Put('node/:id/evaluate')
  async evaluate(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    return nodeWritten(await this.writes.send(call, { type: 'EvaluateNode', nodeId }));
  }

  @Put('node/:id/purge')
  async purge(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    return nodeWritten(await this.writes.send(call, { type: 'PurgeNode', nodeId }));
  }
}
