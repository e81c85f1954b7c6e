import type { Server } from 'node:http';
import { Inject, Module, type DynamicModule, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { clientControllers } from '../client/index.js';
import { OPTIONS, type ApiOptions } from '../options.js';
import { Gateway } from './gateway.js';
import { NodeCalls } from './node-calls.js';
import { acceptUpgrades } from './upgrade.js';

/** The agents' connections, and the routes that a node answers. */
@Module({ controllers: clientControllers })
export class AgentsModule implements OnModuleInit, OnModuleDestroy {
  private cutWebSockets: (() => void) | undefined;

  constructor(
    @Inject(Gateway) private readonly gateway: Gateway,
    @Inject(HttpAdapterHost) private readonly http: HttpAdapterHost,
    @Inject(OPTIONS) private readonly options: ApiOptions,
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
    this.cutWebSockets = acceptUpgrades(server, this.options, (socket, stream) => this.gateway.accept(socket, stream));
    // An instance that no agent can reach must not vouch for their silence.
    server.once('listening', () => this.gateway.start());
  }

  onModuleDestroy(): void {
    this.cutWebSockets?.();
    this.gateway.stop();
  }
}
