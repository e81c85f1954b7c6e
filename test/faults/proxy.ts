import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort, LOOPBACK } from '../../apps/cli/src/dev/ports.js';

/** `reset` breaks connections. `silence` holds their bytes back, and delivers them late, as TCP does. */
export type Cut = 'reset' | 'silence';

/** One client's way to one server. */
export class Proxy {
  private cutBy: Cut | null = null;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.accept(socket));

  private constructor(
    readonly port: number,
    readonly targetPort: number,
  ) {}

  static async to(targetPort: number): Promise<Proxy> {
    const proxy = new Proxy(await freePort(), targetPort);
    await once(proxy.server.listen(proxy.port, LOOPBACK), 'listening');
    return proxy;
  }

  get address(): string {
    return `${LOOPBACK}:${this.port}`;
  }

  cut(how: Cut): void {
    this.cutBy = how;
    for (const socket of this.sockets) {
      if (how === 'reset') socket.destroy();
      else socket.pause();
    }
  }

  mend(): void {
    this.cutBy = null;
    for (const socket of this.sockets) socket.resume();
  }

  close(): void {
    this.cut('reset');
    this.server.close();
  }

  private accept(near: Socket): void {
    if (this.cutBy === 'reset') return void near.destroy();
    const far = connect({ host: LOOPBACK, port: this.targetPort, noDelay: true });
    this.carry(near, far);
    this.carry(far, near);
  }

  // Not `pipe`, which would resume a socket by itself. Every protocol here waits for answers, so little piles up.
  private carry(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('data', (bytes) => to.write(bytes)).on('error', () => undefined);
    from.on('close', () => {
      this.sockets.delete(from);
      to.destroySoon();
    });
    if (this.cutBy) from.pause();
  }
}

/** Every proxy of a run, by its two ends. */
export class Network {
  private readonly links: { client: string; server: string; proxy: Proxy }[] = [];

  async connect(client: string, server: string, port: number): Promise<Proxy> {
    const proxy = await Proxy.to(port);
    this.links.push({ client, server, proxy });
    return proxy;
  }

  /** `server` is a name, or how several begin. */
  between(client: string, server: string): Proxy[] {
    return this.links
      .filter((link) => link.client === client && link.server.startsWith(server))
      .map(({ proxy }) => proxy);
  }

  close(): void {
    for (const { proxy } of this.links) proxy.close();
  }
}
