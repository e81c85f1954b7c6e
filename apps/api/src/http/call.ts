import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authorizer } from '#libs/domain';
import { Asked, EVERY_NAMESPACE } from './asked.js';
import { bytesOf } from './body.js';
import { dismissal } from './departure.js';
import { regionsPassed } from './hops.js';
import type { Caller, Pass } from './pass.js';
import { Query } from './query.js';

/** One request, as handlers see it. */
export class Call extends Asked {
  constructor(
    private readonly request: FastifyRequest,
    private readonly reply: FastifyReply,
  ) {
    super(new Query(request.url), request.body);
  }

  get path(): string {
    const { url } = this.request;
    const end = url.indexOf('?');
    return end < 0 ? url : url.slice(0, end);
  }

  get message(): IncomingMessage {
    return this.request.raw;
  }

  /** Undefined with ACLs off, and on a route that needs no token. */
  get pass(): Pass | undefined {
    return this.request.pass;
  }

  get caller(): Caller | undefined {
    return this.pass?.caller;
  }

  /** What the caller may do, as of now. */
  get acl(): Authorizer {
    return this.caller?.acl ?? Authorizer.MANAGEMENT;
  }

  /** Throws if the caller has lost their permission since the request began. */
  confirm(): void {
    this.pass?.confirm();
  }

  /** Who the log records as having asked. */
  get actor(): string {
    const passed = regionsPassed(this.request.headers);
    return `${this.caller?.name ?? 'anonymous'}@${this.request.ip}${passed.length > 0 ? ` via ${passed.join(', ')}` : ''}`;
  }

  /** For passing it on to another region. */
  get asSent(): { method: string; url: string; headers: IncomingHttpHeaders; body: Buffer | undefined } {
    const { method, url, headers, raw } = this.request;
    return { method, url, headers, body: bytesOf(raw) };
  }

  /** Where the client reached this API. */
  get serverAddress(): { host: string; port: number } {
    const { localAddress = '', localPort = 0 } = this.request.socket;
    return { host: localAddress.replace(/^::ffff:/, ''), port: localPort };
  }

  /** The namespace of a list; undefined for all of them. */
  get listedNamespace(): string | undefined {
    return this.query.text('namespace') === EVERY_NAMESPACE ? undefined : this.namespace;
  }

  header(name: string, value: string | number): void {
    void this.reply.header(name, String(value));
  }

  /** The text to return from a handler. Nest would send a bare string as something other than JSON. */
  json(value: unknown): string {
    this.header('Content-Type', 'application/json');
    return JSON.stringify(value, null, this.query.flag('pretty') ? 4 : undefined);
  }

  /** For a request that waits without end: aborts when the client goes away, or this API is stopping. */
  dismissal(): AbortSignal {
    return this.orRevoked(dismissal(this.reply.raw));
  }

  /** Aborts when the client goes away. */
  abandoned(): AbortSignal {
    if (this.request.raw.socket.destroyed) return AbortSignal.abort();
    const controller = new AbortController();
    this.reply.raw.once('close', () => controller.abort());
    return this.orRevoked(controller.signal);
  }

  /** A read that loses its permission ends as if its client had left. */
  private orRevoked(signal: AbortSignal): AbortSignal {
    const revoked = this.pass?.revoked;
    return revoked ? AbortSignal.any([signal, revoked]) : signal;
  }
}

/** `handler(@Incoming() call: Call)` */
export const Incoming = createParamDecorator((_data: unknown, context: ExecutionContext): Call => {
  const http = context.switchToHttp();
  return new Call(http.getRequest<FastifyRequest>(), http.getResponse<FastifyReply>());
});
