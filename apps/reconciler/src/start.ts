import 'reflect-metadata';
import { Module } from '@nestjs/common';
import type { Logger } from 'pino';
import { startMicroservice, type RegionLog, type RunningService } from '#libs/log';
import { ReconcilerController } from './reconciler.controller.js';
import { ReconcilerService } from './reconciler.service.js';

const DEFAULT_NODE_TIMEOUT_MS = 15_000;
const DEFAULT_COLLECT_AFTER_MS = 4 * 60 * 60 * 1000;

export interface ReconcilerOptions {
  readonly log: RegionLog;
  readonly instance: string;
  /** By default, the log's own region. */
  readonly authoritativeRegion?: string;
  readonly nodeTimeoutMs?: number;
  readonly collectAfterMs?: number;
  readonly logger: Logger;
}

@Module({ controllers: [ReconcilerController] })
class ReconcilerModule {}

export async function startReconciler(options: ReconcilerOptions): Promise<RunningService> {
  const { log, instance, logger } = options;
  const { nodeTimeoutMs = DEFAULT_NODE_TIMEOUT_MS, collectAfterMs = DEFAULT_COLLECT_AFTER_MS } = options;
  const authority = options.authoritativeRegion === log.region ? undefined : options.authoritativeRegion;
  const reconciler = new ReconcilerService(log, { instance, authority, nodeTimeoutMs, collectAfterMs }, logger);
  const providers = [{ provide: ReconcilerService, useValue: reconciler }];
  const service = await startMicroservice({ module: ReconcilerModule, providers }, log, logger);
  reconciler.start();
  return {
    failed: service.failed,
    async stop(): Promise<void> {
      await reconciler.stop();
      await service.stop();
    },
  };
}
