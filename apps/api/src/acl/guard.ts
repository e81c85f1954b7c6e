import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { concernsAccess } from '#libs/domain';
import { Call, denied, hook, opensWebSocket, type Caller, type HttpError } from '../http/index.js';
import { OPTIONS, type ApiOptions } from '../options.js';
import { Federation } from '../regions/index.js';
import { aclsAreOn, callerWith, secretIn } from './callers.js';
import { OPEN, type Attempt, type Need } from './needs.js';
import { OpenPass } from './open-pass.js';
import { routeKey, ROUTES } from './routes.js';

const EXEC = 'GET /v1/client/allocation/:id/exec';

/** Stands before every route. With ACLs off it does nothing. */
@Injectable()
export class Guard implements OnModuleInit, OnModuleDestroy {
  /** The reads in progress, since they may last: streams, followed logs, exec and blocking queries. */
  private readonly open = new Set<OpenPass>();
  private stopListening: (() => void) | undefined;

  constructor(
    @Inject(OPTIONS) private readonly options: ApiOptions,
    @Inject(HttpAdapterHost) private readonly http: HttpAdapterHost,
    private readonly federation: Federation,
  ) {}

  onModuleInit(): void {
    const { options } = this;
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    // After the hook that forwards to other regions, each of which judges its own requests.
    fastify.addHook(
      'preHandler',
      hook((request, reply) => (aclsAreOn(options) && !request.is404 ? this.admit(request, reply) : undefined)),
    );

    let wereOn = aclsAreOn(options);
    const warn = (): void =>
      options.logger.warn('This region has bootstrapped ACLs, so they are enforced without --acl');
    if (wereOn && !options.acl) warn();
    this.stopListening = options.log.onRecord((applied) => {
      if (!wereOn && aclsAreOn(options)) {
        wereOn = true;
        warn();
        // What is open was let in unasked.
        fastify.server.closeAllConnections();
      }
      if (this.open.size > 0 && applied && concernsAccess(applied.changes)) for (const pass of this.open) pass.review();
    });
  }

  onModuleDestroy(): void {
    this.stopListening?.();
  }

  private async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const key = routeKey(request.method, request.routeOptions.url ?? '');
    const need = ROUTES[key];
    if (need === undefined) throw denied('this route names no permission');
    if (need === OPEN) return;
    const call = new Call(request, reply);
    const isRead = key.startsWith('GET ');
    // So that a token counts, or stops counting, on every instance as soon as its write is answered.
    if (!(isRead && call.query.flag('stale'))) await this.options.log.caughtUp();

    const params: Attempt['params'] = Object(request.params);
    const secret = secretIn(request.headers);
    // A browser cannot set a header on a WebSocket, so exec may get its token in the first frame.
    const comesLater = key === EXEC && secret === '' && opensWebSocket(request.raw) && call.query.flag('ws_handshake');
    const judge = (presented: string): Caller => this.judge(presented, need, call, params);
    const pass = new OpenPass(comesLater ? null : secret, judge, () => this.options.log.nowMs());
    request.pass = pass;
    if (isRead) this.watch(pass, call, reply);
  }

  private judge(secret: string, need: Need, call: Call, params: Attempt['params']): Caller {
    const caller = callerWith(this.options, secret);
    if (!caller) throw this.unknown();
    if (!need({ acl: caller.acl, call, params, state: this.options.log.state })) throw denied();
    return caller;
  }

  /** A follower that never got a token has none that could read `/v1/replication` to learn why. */
  private unknown(): HttpError {
    const { follower, peers } = this.federation;
    if (!follower?.standing.error) return denied();
    const cause = peers.token() ? "see its API's log" : 'it has no replication token';
    return denied(`region "${peers.local}" is not replicating tokens from region "${peers.authority}": ${cause}`);
  }

  private watch(pass: OpenPass, call: Call, { raw }: FastifyReply): void {
    const ended = call.abandoned();
    if (ended.aborted) return;
    this.open.add(pass);
    pass.setWatched(true);
    ended.addEventListener('abort', () => {
      this.open.delete(pass);
      pass.setWatched(false);
    });
    // An answer that has begun can only be cut.
    pass.revoked.addEventListener('abort', () => raw.headersSent && raw.destroy());
  }
}
