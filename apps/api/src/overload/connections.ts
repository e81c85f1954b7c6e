import { readFileSync } from 'node:fs';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Server as TlsServer } from 'node:tls';

/** Room for every blocking query, and for 10,000 agents. */
const MAX_CONNECTIONS = 40_000;
/** The rest of a process's files are for the log, the database and tasks. */
const SHARE_OF_FILES = 0.8;
/** Requests may fill no more, so that an agent always finds room. */
const SHARE_FOR_REQUESTS = 0.75;
/** For connections that are over the limit for a moment, or are still shaking hands. */
const HEADROOM = 1.1;
/** A piped answer and all that watch it come to more than the ten at which Node warns of a leak. */
const MAX_RESPONSE_LISTENERS = 32;

export function connectionLimit(): number {
  try {
    const files = /^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1];
    return files ? Math.min(MAX_CONNECTIONS, Math.floor(Number(files) * SHARE_OF_FILES)) : MAX_CONNECTIONS;
  } catch {
    return MAX_CONNECTIONS;
  }
}

/** Counts a server's connections and requests. At the limit, the longest idle connection makes room for a new one. */
export class Connections {
  readonly maxRequests: number;
  /** For each, what ends its unfinished requests. */
  private readonly open = new Map<Socket, Set<() => void>>();
  private readonly idle = new Set<Socket>();
  private readonly cleanups = new WeakMap<ServerResponse, (() => void)[]>();
  private requests = 0;

  constructor(
    server: Server,
    private readonly limit: number,
  ) {
    this.maxRequests = Math.floor(limit * SHARE_FOR_REQUESTS);
    server.maxConnections = Math.ceil(limit * HEADROOM);
    const connected = server instanceof TlsServer ? 'secureConnection' : 'connection';
    server.prependListener(connected, (socket: Socket) => this.add(socket));
    server.prependListener('request', (request, response) => this.begin(request, response));
    server.prependListener('upgrade', ({ socket }) => this.idle.delete(socket));
  }

  get isFull(): boolean {
    return this.requests > this.maxRequests;
  }

  /** Unlike the response's `close`, this also comes for a pipelined request whose connection broke first. */
  whenOver(response: ServerResponse, cleanup: () => void): void {
    const cleanups = this.cleanups.get(response);
    if (cleanups) cleanups.push(cleanup);
    else cleanup();
  }

  private add(socket: Socket): void {
    if (this.open.has(socket)) return;
    const unfinished = new Set<() => void>();
    this.open.set(socket, unfinished);
    this.idle.add(socket);
    socket.once('close', () => {
      for (const end of unfinished) end();
      this.forget(socket);
    });
    if (this.open.size <= this.limit) return;
    const [oldest = socket] = this.idle;
    this.forget(oldest.destroy());
  }

  private forget(socket: Socket): void {
    this.open.delete(socket);
    this.idle.delete(socket);
  }

  private begin({ socket }: IncomingMessage, response: ServerResponse): void {
    const unfinished = this.open.get(socket);
    if (!unfinished) return;
    const cleanups: (() => void)[] = [];
    const end = (): void => {
      if (!unfinished.delete(end)) return;
      this.requests--;
      this.cleanups.delete(response);
      if (unfinished.size === 0 && !socket.destroyed) this.idle.add(socket);
      for (const cleanup of cleanups) cleanup();
    };
    this.requests++;
    this.idle.delete(socket);
    this.cleanups.set(response, cleanups);
    unfinished.add(end);
    response.setMaxListeners(MAX_RESPONSE_LISTENERS).on('close', end);
  }
}
