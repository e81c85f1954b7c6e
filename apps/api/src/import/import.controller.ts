import { Controller, Put } from '@nestjs/common';
import { z } from 'zod';
import { importBatches, parseImport, previewImport, verdictsOf, type Batch, type Verdict } from '#libs/domain';
import { Writes } from '../access/index.js';
import { MAX_LISTED_ISSUES } from '../http/body.js';
import { badRequest, Call, Incoming } from '../http/index.js';
import { LOG_ID_HEADER, SharedWrites } from '../regions/index.js';
import type { Wire } from '../wire/values.js';
import { importShape } from './shape.js';

@Controller('v1/operator')
export class ImportController {
  constructor(
    private readonly writes: Writes,
    private readonly sharedWrites: SharedWrites,
  ) {}

  @Put('import')
  async import(@Incoming() call: Call): Promise<Wire> {
    const { writes } = this;
    const [start, dryRun] = [call.query.flag('start'), call.query.flag('dry_run')];
    const parsed = parseImport(call.body(z.unknown()));
    if (!parsed.ok) throw badRequest(`Invalid request body: ${parsed.errors.slice(0, MAX_LISTED_ISSUES).join('; ')}`);
    const batches = importBatches(parsed.request, () => ({ state: writes.state, region: writes.region, start }));
    // Either way the replica catches up first, since batches are made from it.
    const verdicts = await writes.inspect(call, (state, inputs) =>
      dryRun ? previewImport(state, inputs, batches) : [],
    );
    if (!dryRun) for (const batch of batches) verdicts.push(...(await this.commit(call, batch)));
    const { logId, index } = writes.state.position;
    call.header(LOG_ID_HEADER, logId ?? '');
    return { ...importShape(parsed.request, verdicts), DryRun: dryRun, Index: index };
  }

  /** A batch that would change nothing stays out of the log. */
  private async commit(call: Call, batch: Batch): Promise<Verdict[]> {
    const foreseen = await this.writes.inspect(call, (state, inputs) => previewImport(state, inputs, [batch]));
    if (!foreseen.some(({ status }) => status === 'imported')) return foreseen;
    const isShared = batch.list === 'NodePools' || batch.list === 'Namespaces';
    if (!isShared || this.sharedWrites.authority === null) {
      return verdictsOf(batch, await this.writes.send(call, batch.command));
    }
    const body = Buffer.from(JSON.stringify({ [batch.list]: batch.objects }));
    const headers = { ...call.asSent.headers, 'content-length': String(body.length) };
    await this.sharedWrites.relay(call, { method: 'PUT', url: call.path, headers, body });
    return foreseen;
  }
}
