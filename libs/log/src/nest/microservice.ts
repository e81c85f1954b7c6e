import { Catch, type DynamicModule, type INestMicroservice, type RpcExceptionFilter, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { MicroserviceOptions } from '@nestjs/microservices';
import type { Logger } from 'pino';
import { throwError, type Observable } from 'rxjs';
import type { RegionLog } from '../region/region-log.js';
import { NestLogger } from './nest-logger.js';
import { TopicServer } from './topic-server.js';

export interface RunningService {
  stop(): Promise<void>;
  /** Resolves if the service can no longer do its work. */
  readonly failed: Promise<Error>;
}

export interface RunningMicroservice extends RunningService {
  readonly app: INestMicroservice;
}

/** Nest would replace a handler's error by "Internal server error". */
@Catch()
class KeepTheCause implements RpcExceptionFilter<unknown> {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/**
 * Starts `module` on a `TopicServer`, and resolves once its subscriptions are live, which is after Nest's start-up
 * hooks. Stopping it runs the shutdown hooks and leaves `log` open.
 */
export async function startMicroservice(
  module: Type | DynamicModule,
  log: RegionLog,
  logger: Logger,
): Promise<RunningMicroservice> {
  const strategy = new TopicServer(log, logger);
  const app = await NestFactory.createMicroservice<MicroserviceOptions>(module, {
    strategy,
    logger: new NestLogger(logger),
    abortOnError: false,
  });
  app.useGlobalFilters(new KeepTheCause());
  try {
    await app.listen();
  } catch (error) {
    await app.close();
    throw error;
  }
  return { app, stop: () => app.close(), failed: Promise.race([strategy.failed, log.failed]) };
}
