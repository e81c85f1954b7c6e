import 'reflect-metadata';
import { Module } from '@nestjs/common';
import type { Logger } from 'pino';
import { isAnythingMoving } from '#libs/domain';
import { startMicroservice, type RegionLog, type RunningService } from '#libs/log';
import { DrainerController } from './drainer.controller.js';
import { DrainerService } from './drainer.service.js';

export interface DrainerOptions {
  readonly log: RegionLog;
  readonly logger: Logger;
}

@Module({ controllers: [DrainerController] })
class DrainerModule {}

export async function startDrainer({ log, logger }: DrainerOptions): Promise<RunningService> {
  const drainer = new DrainerService(log, logger);
  const providers = [{ provide: DrainerService, useValue: drainer }];
  const service = await startMicroservice({ module: DrainerModule, providers }, log, logger);
  log.allowLeisure(() => !isAnythingMoving(log.state));
  drainer.wake();
  return {
    failed: service.failed,
    async stop(): Promise<void> {
      drainer.stop();
      await service.stop();
    },
  };
}
