import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { badRequest, hook } from '../http/index.js';
import { BackupController } from './backup.controller.js';

function refuseRestore({ method, url }: FastifyRequest): void {
  if ((method !== 'PUT' && method !== 'POST') || url.split('?', 1)[0] !== '/v1/operator/snapshot') return;
  throw badRequest(
    'Drover does not support restoring a snapshot into a running cluster, since its history is never rewritten. ' +
      'Stop the cluster, and run `drover restore FILE` with an empty --data-dir or --kafka-brokers',
  );
}

@Module({ controllers: [BackupController] })
export class BackupModule implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly http: HttpAdapterHost) {}

  /** Not a handler: the archive would first be refused as a body that is too large, or not JSON. */
  onModuleInit(): void {
    this.http.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', hook(refuseRestore));
  }
}
