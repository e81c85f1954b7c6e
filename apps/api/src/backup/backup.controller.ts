import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { planArchive, writeArchive, type RegionLog } from '#libs/log';
import { Database, Projection, verify } from '#libs/projections';
import { Call, HttpError, Incoming } from '../http/index.js';
import { LOGGER, REGION_LOG } from '../options.js';

/** Each reads the whole log, and a verification also builds two more states. */
const MAX_AT_ONCE = 4;

@Controller('v1/operator')
export class BackupController {
  private running = 0;

  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly database: Database,
    private readonly projection: Projection,
  ) {}

  @Get('snapshot')
  save(@Incoming() call: Call, @Res() reply: FastifyReply): Promise<void> {
    return this.inTurn(async () => {
      const signal = call.abandoned();
      const header = await planArchive(this.log);
      const headers: Record<string, string> = {
        'Content-Type': 'application/x-gzip',
        'X-Nomad-Index': String(Math.max(this.log.state.position.index, 1)),
      };
      // The `nomad` CLI needs the digest ahead of the body. Reading the log twice spares a copy of it on disk.
      if (!call.query.flag('nodigest')) {
        const hash = createHash('sha256');
        for await (const bytes of writeArchive(this.log.topics, header, signal)) hash.update(bytes);
        headers.Digest = `sha-256=${hash.digest('base64')}`;
      }
      void reply.hijack();
      await pipeline(writeArchive(this.log.topics, header, signal), reply.raw.writeHead(200, headers)).catch(
        (error: unknown) => this.logger.warn({ reason: String(error) }, 'A backup was cut short'),
      );
    });
  }

  @Get('verify')
  verify(@Incoming() call: Call): Promise<string> {
    return this.inTurn(async () => {
      const { log, database, logger } = this;
      await log.caughtUp();
      // Only so that the database is at every answered write.
      await this.projection.read(async () => undefined);
      await this.projection.readHistory(async () => undefined);
      return call.json(await verify({ topics: log.topics, database, logger, signal: call.abandoned() }));
    });
  }

  private async inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.running >= MAX_AT_ONCE) {
      throw new HttpError(429, `${MAX_AT_ONCE} backups or verifications are running already; try again`);
    }
    this.running++;
    return work().finally(() => this.running--);
  }
}
