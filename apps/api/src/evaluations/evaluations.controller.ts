import { Controller, Get, Param } from '@nestjs/common';
import { jobKey, type Evaluation } from '#libs/domain';
import type { Reader } from '#libs/projections';
import { each, readPage, Reads, type Page, type Json } from '../access/index.js';
import { listAllocations } from '../allocations/queries.js';
import { Call, found, Incoming } from '../http/index.js';
import { readMeta, type Wire } from '../wire/values.js';
import { evaluationShape } from './shape.js';

function listEvaluations(reader: Reader, { query, listedNamespace: namespace }: Call): Promise<Page> {
  const jobId = query.text('job');
  const status = query.text('status');
  const wanted = (row: Evaluation): boolean =>
    (jobId ?? row.jobId) === row.jobId && (status ?? row.status) === row.status;
  const present = each<'evaluations'>(({ row }) => (wanted(row) ? evaluationShape(row) : null));
  return readPage(reader, query, { table: 'evaluations', namespace }, present);
}

/** The blocked evaluation that one left behind. */
async function relatedTo(reader: Reader, { blockedEvalId }: Evaluation): Promise<Wire[]> {
  const blocked = await reader.referenced('evaluations', blockedEvalId === null ? [] : [blockedEvalId]);
  return [...blocked.values()].map(({ row }) => evaluationShape(row));
}

@Controller('v1')
export class EvaluationsController {
  constructor(private readonly reads: Reads) {}

  @Get('evaluations')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) => listEvaluations(reader, call));
  }

  @Get('evaluations/count')
  count(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { items } = await listEvaluations(reader, call);
      return { Count: items.length, ...readMeta(reader.index) };
    });
  }

  @Get('evaluation/:id')
  get(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.polled(call, async (reader) => {
      const { row } = found(await reader.get('evaluations', id), 'eval');
      return {
        ...evaluationShape(row),
        RelatedEvals: call.query.flag('related') ? await relatedTo(reader, row) : null,
      };
    });
  }

  @Get('evaluation/:id/allocations')
  allocations(@Incoming() call: Call, @Param('id') id: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const evaluation = await reader.get('evaluations', id);
      if (!evaluation) return [];
      return listAllocations(reader, call.query, {
        scope: ['job', jobKey(evaluation.row)],
        keep: ({ evalId }) => evalId === id,
      });
    });
  }
}
