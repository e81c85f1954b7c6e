import type { Server } from 'node:http';
import { Inject, Module, type DynamicModule, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { ApiOptions } from '../options.js';
import { ClientController } from './client.controller.js';
import { Gateway } from './gateway.js';
import { NodeCalls } from './node-calls.js';
import { acceptAgents } from './upgrade.js';

/** The agents' connections, and the routes that a node answers. */
@Module({ controllers: [ClientController] })
export class AgentsModule implements OnModuleInit, OnModuleDestroy {
  constructor(
    @Inject(Gateway) private readonly gateway: Gateway,
    @Inject(HttpAdapterHost) private readonly http: HttpAdapterHost,
  ) {}

  static register(options: ApiOptions): DynamicModule {
    const gateway = new Gateway(options);
    return {
      module: AgentsModule,
      global: true,
      exports: [Gateway, NodeCalls],
      providers: [
        { provide: Gateway, useValue: gateway },
        { provide: NodeCalls, useValue: new NodeCalls(options.log, gateway) },
      ],
    };
  }

  onModuleInit(): void {
    const server: Server = this.http.httpAdapter.getHttpServer();
    acceptAgents(server, (socket) => this.gateway.accept(socket));
    // An instance that no agent can reach must not vouch for their silence.
    server.once('listening', () => this.gateway.start());
  }

  onModuleDestroy(): void {
    this.gateway.stop();
  }
}
