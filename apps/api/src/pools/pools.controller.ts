import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { z } from 'zod';
import { lenient, type Pool } from '#libs/domain';
import { each, readPage, Reads } from '../access/index.js';
import { badRequest, Call, found, Incoming } from '../http/index.js';
import { listJobs } from '../jobs/queries.js';
import { listNodes } from '../nodes/queries.js';
import { SharedWrites } from '../regions/index.js';
import { checkSame, labels, note, notSupported, text } from '../wire/fields.js';
import { indexesOf, type Wire } from '../wire/values.js';

const poolBody = lenient({
  Name: text,
  Description: note(text),
  Meta: labels,
  SchedulerConfiguration: lenient({
    SchedulerAlgorithm: z.enum(['binpack', 'spread', ''], 'is binpack or spread').optional(),
    MemoryOversubscriptionEnabled: notSupported('memory oversubscription'),
  }).optional(),
  NodeIdentityTTL: notSupported('node identities'),
});

function poolShape(pool: Pool): Wire {
  return {
    Name: pool.name,
    Description: pool.description,
    Meta: pool.meta,
    SchedulerConfiguration: pool.algorithm ? { SchedulerAlgorithm: pool.algorithm } : null,
    ...indexesOf(pool),
  };
}

@Controller('v1/node')
export class PoolsController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: SharedWrites,
  ) {}

  @Get('pools')
  list(@Incoming() call: Call): Promise<string> {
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
  get(@Incoming() call: Call, @Param('name') name: string): Promise<string> {
    return this.reads.stored(call, async (reader) =>
      poolShape(found(await reader.get('pools', name), 'node pool').row),
    );
  }

  @Get('pool/:name/nodes')
  nodes(@Incoming() call: Call, @Param('name') name: string): Promise<string> {
    return this.reads.stored(call, async (reader) => {
      found(await reader.get('pools', name), 'node pool');
      return listNodes(reader, call.query, name);
    });
  }

  @Get('pool/:name/jobs')
  jobs(@Incoming() call: Call, @Param('name') name: string): Promise<string> {
    // A pool spans namespaces, so this list does too unless it is given one.
    const namespace = call.query.text('namespace') ? call.listedNamespace : undefined;
    return this.reads.stored(call, async (reader) => {
      found(await reader.get('pools', name), 'node pool');
      return listJobs(reader, call.query, namespace, ({ NodePool }) => NodePool === name);
    });
  }

  @Put(['pools', 'pool/:name'])
  async apply(@Incoming() call: Call, @Param('name') inPath?: string): Promise<void> {
    const body = call.body(poolBody);
    const name = inPath ?? body.Name;
    if (!name) throw badRequest('A node pool needs a Name');
    checkSame('Name', body.Name, name);
    const algorithm = body.SchedulerConfiguration?.SchedulerAlgorithm || undefined;
    await this.writes.apply(call, {
      type: 'ApplyPool',
      name,
      description: body.Description,
      meta: body.Meta,
      algorithm,
    });
  }

  @Delete('pool/:name')
  async remove(@Incoming() call: Call, @Param('name') name: string): Promise<void> {
    await this.writes.remove(call, { kind: 'pool', name });
  }
}
