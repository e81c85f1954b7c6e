import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { lenient } from '#libs/domain';
import { longestWaitMs } from '../access/index.js';
import { badRequest, Call, FOR_HEADER, HttpError, isForUi, opensWebSocket, quote } from '../http/index.js';
import { endToEnd, type Peers } from './peers.js';

/** Nomad's default region, which clients send when they were told none. */
const ANY_REGION = 'global';
/** Longer than a region takes to say for itself that its log, its database or a node did not answer. */
export const FORWARD_PATIENCE_MS = 60_000;
const SWITCHING_PROTOCOLS = 101;
/** A socket that is piped both ways has more than the ten at which Node warns of a leak. */
const MAX_SOCKET_LISTENERS = 32;

const JOB_ROUTE = /^\/v1\/(jobs$|job\/|validate\/job$)/;
/** A proxy in front of a peer would resolve these, and so leave the peer's base URL. */
const DOT_SEGMENT = /\/(\.|%2e){1,2}(\/|$)/i;

// What is malformed is left for the handler to refuse.
const named = z.string().optional().catch(undefined);
const jobWrite = lenient({ Region: named, Job: lenient({ Region: named }).optional().catch(undefined) });

function otherRegion(peers: Peers, region: string | undefined): string | null {
  return !region || region === peers.local || (region === ANY_REGION && !peers.has(region)) ? null : region;
}

/** The region that a write about a job is meant for, or null for this one. */
export function regionOfJobWrite(peers: Peers, body: unknown, inQuery?: string): string | null {
  const inBody = body === undefined ? undefined : jobWrite.safeParse(body).data;
  return otherRegion(peers, inBody?.Region || inQuery || inBody?.Job?.Region);
}

/** Null for this region. What a peer has sent is never passed on, so it cannot go round in circles. */
function destinationOf(peers: Peers, call: Call, request: FastifyRequest): string | null {
  // The web UI keeps its region in the address, and asks for that region's data itself.
  if (isForUi(request)) return null;
  const meant = request.headers[FOR_HEADER];
  if (meant === peers.local) return null;
  if (meant !== undefined) {
    throw new HttpError(502, `The address given for region ${quote(String(meant))} leads to region "${peers.local}"`);
  }
  const inQuery = call.query.text('region');
  return JOB_ROUTE.test(call.path) ? regionOfJobWrite(peers, request.body, inQuery) : otherRegion(peers, inQuery);
}

/** If this API stops while the peer holds a blocking query, it asks again for the present state. */
async function pass(peers: Peers, region: string, call: Call, webSocket: boolean): Promise<IncomingMessage> {
  const waitMs = longestWaitMs(call.query);
  const request = { ...call.asSent, webSocket, patienceMs: FORWARD_PATIENCE_MS + waitMs, signal: call.abandoned() };
  if (waitMs === 0 || request.method !== 'GET') return peers.open(region, request);
  const [dismissal, held] = [call.dismissal(), new AbortController()];
  const withdraw = (): void => held.abort();
  dismissal.addEventListener('abort', withdraw);
  try {
    dismissal.throwIfAborted();
    return await peers.open(region, { ...request, signal: held.signal });
  } catch (error) {
    if (!dismissal.aborted || request.signal.aborted) throw error;
    return await peers.open(region, { ...request, url: `${call.path}?${call.query.without('wait')}&wait=1ms` });
  } finally {
    dismissal.removeEventListener('abort', withdraw);
  }
}

/** Answers a request that is meant for another region with that region's answer, as it comes. Leaves any other alone. */
export function forwardIfForeign(peers: Peers, request: FastifyRequest, reply: FastifyReply): Promise<void> | void {
  const region = destinationOf(peers, new Call(request, reply), request);
  if (region !== null) return forward(peers, region, request, reply);
}

async function forward(peers: Peers, region: string, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const call = new Call(request, reply);
  if (!call.path.startsWith('/v1/') || DOT_SEGMENT.test(call.path)) {
    throw badRequest(`The path ${quote(call.path)} cannot be forwarded to another region`);
  }
  const answer = await pass(peers, region, call, opensWebSocket(request.raw));
  const switches = answer.statusCode === SWITCHING_PROTOCOLS;
  reply.raw.writeHead(answer.statusCode ?? 502, switches ? answer.headers : endToEnd(answer.headers)).flushHeaders();
  void reply.hijack();
  // When either side breaks off, the other is cut too, which is all that can be said once an answer has begun.
  const { socket } = request.raw;
  if (switches) for (const end of [socket, answer.socket]) end.setMaxListeners(MAX_SOCKET_LISTENERS);
  await (switches ? pipeline(socket, answer.socket, socket) : pipeline(answer, reply.raw)).catch(() => undefined);
}
