import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { each, readPage, Reads, type Json } from '../access/index.js';
import { Call, found, Incoming } from '../http/index.js';
import { listJobs } from '../jobs/queries.js';
import { listNodes } from '../nodes/queries.js';
import { SharedWrites } from '../regions/index.js';
import { applyPoolCommand } from './requests.js';
import { poolShape } from './shape.js';

@Controller('v1/node')
export class PoolsController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: SharedWrites,
  ) {}

  @Get('pools')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) =>
      readPage(
        reader,
        call.query,
        { table: 'pools' },
        each(({ row }) => poolShape(row)),
      ),
    );
  }

  @Get('pool/:name')
  get(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.reads.stored(call, async (reader) =>
      poolShape(found(await reader.get('pools', name), 'node pool').row),
    );
  }

  @Get('pool/:name/nodes')
  nodes(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      found(await reader.get('pools', name), 'node pool');
      return listNodes(reader, call.query, name);
    });
  }

  @Get('pool/:name/jobs')
  jobs(@Incoming() call: Call, @Param('name') name: string): Promise<Json> {
    // A pool spans namespaces, so this list does too unless it is given one.
    const namespace = call.query.text('namespace') ? call.listedNamespace : undefined;
    return this.reads.stored(call, async (reader) => {
      found(await reader.get('pools', name), 'node pool');
      return listJobs(reader, call.query, namespace, ({ NodePool }) => NodePool === name);
    });
  }

  @Put(['pools', 'pool/:name'])
  async apply(@Incoming() call: Call, @Param('name') inPath?: string): Promise<void> {
    await this.writes.apply(call, applyPoolCommand(call, inPath));
  }

  @Delete('pool/:name')
  async remove(@Incoming() call: Call, @Param('name') name: string): Promise<void> {
    await this.writes.remove(call, { kind: 'pool', name });
  }
}
