import { Controller, Get, Param, Put } from '@nestjs/common';
import { z } from 'zod';
import { lenient } from '#libs/domain';
import { Reads, Writes } from '../access/index.js';
import { listAllocations } from '../allocations/queries.js';
import { Call, found, Incoming } from '../http/index.js';
import { checkSame, text } from '../wire/fields.js';
import type { Wire } from '../wire/values.js';
import { listNodes } from './queries.js';
import { nodeShape } from './shape.js';
import { nodeWritten } from './written.js';

const eligibilityBody = lenient({ NodeID: text, Eligibility: z.enum(['eligible', 'ineligible']) });

@Controller('v1')
export class NodesController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get('nodes')
  list(@Incoming() call: Call): Promise<string> {
    return this.reads.stored(call, (reader) => listNodes(reader, call.query));
  }

  @Get('node/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<string> {
    return this.reads.stored(call, async (reader) => nodeShape(found(await reader.get('nodes', id), 'node').row));
  }

  @Get('node/:id/allocations')
  allocations(@Incoming() call: Call, @Param('id') id: string): Promise<string> {
    return this.reads.stored(call, (reader) =>
      listAllocations(reader, call.query, { scope: ['node', id], whole: true }),
    );
  }

  @Put('node/:id/eligibility')
  async setEligibility(@Incoming() call: Call, @Param('id') nodeId: string): Promise<Wire> {
    const { NodeID, Eligibility } = call.body(eligibilityBody);
    checkSame('NodeID', NodeID, nodeId);
    return nodeWritten(
      await this.writes.send(call, { type: 'SetEligibility', nodeId, eligible: Eligibility === 'eligible' }),
    );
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
