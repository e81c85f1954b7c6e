import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { hook } from '../http/index.js';
import { refuseMisplacedAt } from './at-routes.js';
import { EventStreams } from './event-streams.js';
import { HistoryController } from './history.controller.js';

@Module({ controllers: [HistoryController], providers: [EventStreams] })
export class HistoryModule implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly http: HttpAdapterHost) {}

  onModuleInit(): void {
    this.http.httpAdapter.getInstance<FastifyInstance>().addHook('preHandler', hook(refuseMisplacedAt));
  }
}
