import { Controller, Get, Param, Put } from '@nestjs/common';
import { jobKey } from '#libs/domain';
import { readPage, Reads, Writes, type Json } from '../access/index.js';
import { Call, found, Incoming } from '../http/index.js';
import { presentRegistrations } from '../services/queries.js';
import type { Wire } from '../wire/values.js';
import { listAllocations, wholeAllocations } from './queries.js';

@Controller('v1')
export class AllocationsController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get('allocations')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) =>
      listAllocations(reader, call.query, { namespace: call.listedNamespace }),
    );
  }

  @Get('allocation/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.polled(call, async (reader) => {
      const { row } = found(await reader.get('allocations', id), 'alloc');
      return (await wholeAllocations(reader, [row]))(row);
    });
  }

  @Get('allocation/:id/services')
  services(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { row: alloc } = found(await reader.get('allocations', id), 'alloc');
      return readPage(reader, call.query, { table: 'services', scope: ['job', jobKey(alloc)] }, (entries) =>
        presentRegistrations(
          reader,
          entries.filter(({ row }) => row.allocId === id),
        ),
      );
    });
  }

  @Put('allocation/:id/stop')
  async stop(@Incoming() call: Call, @Param('id') allocId: string): Promise<Wire> {
    const skipShutdownDelay = call.query.flag('no_shutdown_delay');
    const { evalId = '', index } = await this.writes.send(call, { type: 'StopAllocation', allocId, skipShutdownDelay });
    return { EvalID: evalId, Index: index };
  }
}
