import 'reflect-metadata';
import { Module } from '@nestjs/common';
import type { Logger } from 'pino';
import { startMicroservice, type RegionLog, type RunningService } from '#libs/log';
import type { Providers } from './provider.js';
import { ProvisionerController } from './provisioner.controller.js';
import { ProvisionerService } from './provisioner.service.js';

export interface ProvisionerOptions {
  readonly log: RegionLog;
  /** A spec may name another, and its members then wait with that as their reason. */
  readonly providers: Providers;
  readonly logger: Logger;
}

@Module({ controllers: [ProvisionerController] })
class ProvisionerModule {}

export async function startProvisioner({ log, providers, logger }: ProvisionerOptions): Promise<RunningService> {
  const provisioner = new ProvisionerService(log, providers, logger);
  const module = { module: ProvisionerModule, providers: [{ provide: ProvisionerService, useValue: provisioner }] };
  const service = await startMicroservice(module, log, logger);
  provisioner.start();
  return {
    failed: service.failed,
    async stop(): Promise<void> {
      provisioner.stop();
      await service.stop();
    },
  };
}
