import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { readBytes } from '../http/read-bytes.js';
import { HttpError } from '../http/index.js';
import { LARGE_ANSWER_LENGTH, UnsentAnswers } from './answers.js';
import { connectionLimit, Connections } from './connections.js';
import { Lane } from './lane.js';
import { refuseLongHeads } from './long-heads.js';
import { noteAccept } from './rest.js';

/** A heartbeat through the inbox, a drain, a scaling. The limit on requests bounds these, and nothing here holds them up. */
const SMALL_BODY_BYTES = 2 * 1024;
/** Reading and checking more than this holds the event loop for tens of milliseconds. */
const LARGE_BODY_BYTES = 128 * 1024;
/** The bodies of all unanswered requests. Large ones may fill only half, so that ordinary writes still find room. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** A client that takes nothing of a large answer for this long is cut off. */
const READER_PATIENCE_MS = 15_000;
const RETRY_AFTER_SECONDS = 1;

/** They change nothing, and a small request can ask for seconds of work. */
const PREVIEW = /\/plan$|^\/v1\/(?:jobs\/parse|validate\/job)$/;
/** So can these writes: by many objects, or by a filter. */
const COSTLY_WRITES: ReadonlySet<string> = new Set(['/v1/operator/import', '/v1/drains']);

const isRead = ({ method }: FastifyRequest): boolean => method === 'GET' || method === 'HEAD';
const isPreview = ({ routeOptions }: FastifyRequest): boolean => PREVIEW.test(routeOptions.url ?? '');

/** Decides which requests are served now, which wait, and which get a 429. Agents' connections never pass through it. */
@Injectable()
export class Admission implements OnModuleInit {
  private readonly costly = new Lane({
    carries: 'plans, parses and large writes',
    capacity: 1,
    maxWaiting: 256,
    maxWaitMs: 10_000,
    maxTurnMs: 1000,
    rests: true,
  });
  private readonly ordinary = new Lane({
    carries: 'writes',
    capacity: 8 * LARGE_BODY_BYTES,
    maxWaiting: 10_000,
    maxWaitMs: 10_000,
    maxTurnMs: 250,
    rests: false,
  });
  private readonly answers = new UnsentAnswers();
  private readonly turnEnds = new WeakMap<FastifyRequest, () => void>();
  private readonly fastify: FastifyInstance;
  private readonly connections: Connections;
  private heldBytes = 0;

  constructor(@Inject(HttpAdapterHost) { httpAdapter }: HttpAdapterHost) {
    this.fastify = httpAdapter.getInstance<FastifyInstance>();
    this.connections = new Connections(this.fastify.server, connectionLimit());
  }

  onModuleInit(): void {
    this.fastify.server.on('connection', noteAccept);
    refuseLongHeads(this.fastify.server);
    // Before the body is parsed, which is itself work, and multiplies its size.
    this.fastify.addHook('preParsing', (request, reply, _payload, done) => {
      if (this.connections.isFull) done(this.turnAway(reply));
      else if (isRead(request)) done();
      else this.admit(request, reply).then(() => done(), done);
    });
    this.fastify.addHook('onSend', (request, reply, payload, done) => {
      this.turnEnds.get(request)?.();
      const isLarge = (typeof payload === 'string' || Buffer.isBuffer(payload)) && payload.length > LARGE_ANSWER_LENGTH;
      const answer = isLarge ? this.hold(payload, request, reply) : payload;
      if (reply.statusCode === 429) void reply.header('Retry-After', RETRY_AFTER_SECONDS);
      done(null, answer);
    });
  }

  private turnAway(reply: FastifyReply): HttpError {
    void reply.header('Connection', 'close');
    return new HttpError(429, `This API has ${this.connections.maxRequests} requests open already; try again`);
  }

  private async admit(request: FastifyRequest, { raw: response }: FastifyReply): Promise<void> {
    let held = 0;
    this.connections.whenOver(response, () => {
      this.heldBytes -= held;
      held = Infinity;
    });
    const { length } = await readBytes(request.raw, (size) => {
      if (size <= SMALL_BODY_BYTES || size <= held) return;
      // Counted as they come, so that a length which is only declared holds nothing.
      if (this.heldBytes + size - held > MAX_HELD_BYTES / (size > LARGE_BODY_BYTES ? 2 : 1)) {
        this.heldBytes -= held;
        held = 0;
        throw new HttpError(429, 'This API holds too many request bodies already; try again');
      }
      this.heldBytes += size - held;
      held = size;
    });
    const isCostly =
      length > LARGE_BODY_BYTES || isPreview(request) || COSTLY_WRITES.has(request.routeOptions.url ?? '');
    if (!isCostly && length <= SMALL_BODY_BYTES) return;
    const turn = isCostly ? this.costly.enter(1) : this.ordinary.enter(length);
    let hasBegun = false;
    // Work that has begun goes on though its client has left, so the turn lasts until it answers.
    this.connections.whenOver(response, () => hasBegun || turn.end());
    this.turnEnds.set(request, turn.end);
    await turn.begun;
    hasBegun = true;
  }

  private hold(answer: string | Buffer, request: FastifyRequest, reply: FastifyReply): Buffer | string {
    // A write has taken effect, so a 429 would be untrue.
    const held = this.answers.hold(answer, isRead(request) || isPreview(request));
    if (!held) {
      void reply.status(429).type('text/plain; charset=utf-8').removeHeader('X-Nomad-NextToken');
      return 'Too many large answers are waiting to be read; try again, or ask for less with per_page';
    }
    this.connections.whenOver(reply.raw, held.release);
    reply.raw.setTimeout(READER_PATIENCE_MS, () => reply.raw.destroy());
    return held.bytes;
  }
}
