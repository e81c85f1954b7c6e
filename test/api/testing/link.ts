import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

/** The address that other regions know a region by. It passes requests on, until a test makes it misbehave. */
export class Link {
  /** The port of the API behind it. */
  target = 0;
  readonly seen: IncomingMessage[] = [];
  private port = 0;
  private impostor: RequestListener | undefined;
  private readonly server = createServer((incoming, response) => {
    this.seen.push(incoming);
    if (this.impostor) this.impostor(incoming, response);
    else this.pass(incoming, response);
  });

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Also after `cut` or `answerWith`. */
  async connect(): Promise<void> {
    if (this.impostor) this.server.closeAllConnections();
    this.impostor = undefined;
    if (this.server.listening) return;
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  /** Connections are refused from now on. */
  async cut(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  answerWith(impostor: RequestListener): void {
    this.impostor = impostor;
    this.server.closeAllConnections();
  }

  pass(incoming: IncomingMessage, response: ServerResponse, port = this.target): void {
    const { method, url: path, headers } = incoming;
    if (port === 0) return void response.destroy();
    const outgoing = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode!, answer.headers), () => undefined);
    });
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  }
}
