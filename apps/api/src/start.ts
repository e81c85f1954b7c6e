import type { AddressInfo } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Database, Projection } from '#libs/projections';
import { Reads, Writes } from './access/index.js';
import { AgentsModule } from './agents/index.js';
import { ApiModule } from './api.module.js';
import { Server } from './cluster/server.js';
import { createApplication, Departure } from './http/index.js';
import type { ApiOptions } from './options.js';
import { ACCEPT_BACKLOG } from './overload/rest.js';
import { Federation, forwardIfForeign, Peers, SharedWrites } from './regions/index.js';

export interface RunningApi {
  readonly port: number;
  /** Its readiness and its metrics. */
  readonly server: Server;
  /** Resolves if the API cannot go on: its replica has stopped, or its database belongs to another log. */
  readonly failed: Promise<Error>;
  /** Answers the requests that it has accepted, and then sends its agents elsewhere. Leaves the log open. */
  stop(): Promise<void>;
}

/** Resolves once it listens. Agents and writes are served from then on, and reads once the database is ready. */
export async function startApi(options: ApiOptions): Promise<RunningApi> {
  const { log, host, port, logger } = options;
  const peers = new Peers(
    log.region,
    options.authoritativeRegion ?? log.region,
    options.peers ?? new Map(),
    options.replicationToken,
    options.peerTls,
  );
  const database = new Database(options.database, logger);
  const projection = new Projection({ log, database, logger });
  const reads = new Reads(log, projection);
  const writes = new Writes(log);
  const federation = new Federation(log, peers, logger);
  const server = new Server(options, projection, federation);
  let application: NestFastifyApplication | undefined;
  let departure: Departure | undefined;

  let stopped: Promise<void> | undefined;
  const stopAll = async (): Promise<void> => {
    const unfinished = await departure?.leave();
    if (unfinished) logger.warn({ requests: unfinished }, 'Stopping before every request has finished');
    reads.stop();
    federation.stop();
    try {
      await application?.close();
    } finally {
      await Promise.all([projection.stop(), database.close()]);
    }
  };
  const stop = (): Promise<void> => (stopped ??= stopAll());

  try {
    const module = ApiModule.register({
      options,
      database,
      projection,
      reads,
      writes,
      federation,
      sharedWrites: new SharedWrites(writes, peers, federation.follower),
      server,
      agents: AgentsModule.register(options),
    });
    application = await createApplication(module, {
      identity: options,
      divert: (request, reply) => forwardIfForeign(peers, request, reply),
      intercept: (route) => reads.repeats.before(route),
      logger,
    });
    departure = new Departure(application.getHttpServer());
    await application.listen({ port, host, backlog: ACCEPT_BACKLOG });
  } catch (error) {
    await stop();
    throw error;
  }
  federation.start();
  const address = application.getHttpServer().address() as AddressInfo;
  logger.info({ host, port: address.port }, 'The API is listening');
  return { port: address.port, server, failed: Promise.race([projection.failed, log.failed]), stop };
}
