import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Server as Listener, type Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Outlasts a takeover, and leaves time for the rest of a stop. */
const FINISH_MS = 4_500;
/** A connection that was made, or used and kept, this lately may have a request on its way, which closing it would fail. */
const LINGER_MS = { made: 250, kept: 1_000 };
const POLL_MS = 10;
/** A flood of new connections holds a stop up no longer than this many turns of the event loop. */
const MAX_ACCEPT_TURNS = 100;

const dismissals = new WeakMap<ServerResponse, AbortController>();

function controllerOf(response: ServerResponse): AbortController {
  const known = dismissals.get(response);
  if (known) return known;
  const controller = new AbortController();
  dismissals.set(response, controller);
  if (response.destroyed || response.req.socket.destroyed) controller.abort();
  else response.once('close', () => controller.abort());
  return controller;
}

/** Aborts when an open-ended request should wait no longer: its client has left, or this API is stopping. */
export function dismissal(response: ServerResponse): AbortSignal {
  return controllerOf(response).signal;
}

interface Use {
  /** Several, if its client pipelines. One Set of them all would carry each into the old heap, as it rehashed. */
  open: ServerResponse[];
  answeredAtMs: number;
}

/** Takes an HTTP server out of service without failing a request that it has accepted. */
export class Departure {
  private readonly uses = new Map<Socket, Use>();
  private acceptedAtMs = -Infinity;
  private accepted = 0;
  private leaving = false;

  constructor(private readonly server: Server) {
    server.on('connection', () => {
      this.accepted++;
      this.acceptedAtMs = performance.now();
    });
    server.prependListener('request', ({ socket }: IncomingMessage, response: ServerResponse) => {
      const use = this.useOf(socket);
      use.open.push(response);
      response.on('close', () => {
        use.open = use.open.filter((other) => other !== response);
        use.answeredAtMs = performance.now();
      });
      if (this.leaving) this.dismiss(response);
    });
  }

  /** Resolves with how many requests were still open when time ran out. */
  async leave(): Promise<number> {
    const deadlineMs = performance.now() + FINISH_MS;
    this.leaving = true;
    for (const response of this.open) this.dismiss(response);
    await this.stopListening();
    while (this.isBusy() && performance.now() < deadlineMs) await sleep(POLL_MS);
    return this.open.length;
  }

  private get open(): ServerResponse[] {
    return [...this.uses.values()].flatMap(({ open }) => open);
  }

  private useOf(socket: Socket): Use {
    const known = this.uses.get(socket);
    if (known) return known;
    const use: Use = { open: [], answeredAtMs: -Infinity };
    if (socket.destroyed) return use;
    this.uses.set(socket, use);
    socket.once('close', () => this.uses.delete(socket));
    return use;
  }

  private isBusy(): boolean {
    const nowMs = performance.now();
    if (nowMs - this.acceptedAtMs < LINGER_MS.made) return true;
    return [...this.uses.values()].some(
      ({ open, answeredAtMs }) => open.length > 0 || nowMs - answeredAtMs < LINGER_MS.kept,
    );
  }

  private dismiss(response: ServerResponse): void {
    response.shouldKeepAlive = false;
    controllerOf(response).abort();
  }

  /** The kernel resets the connections that it has accepted for us and we have not yet taken. */
  private async stopListening(): Promise<void> {
    await nextTurn();
    for (let turn = 0, before = -1; turn < MAX_ACCEPT_TURNS && before !== this.accepted; turn++) {
      before = this.accepted;
      await nextTurn();
    }
    // HTTP's own `close` would also cut the idle connections.
    if (this.server.listening) Listener.prototype.close.call(this.server);
  }
}
