import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { Metrics, PROMETHEUS_CONTENT_TYPE } from '#libs/metrics';
import { refusalOfWebPage } from '#libs/transport';
import { messageOf } from '#libs/errors';
import { claimPort } from '../dev/ports.js';
import { isLoopback } from '../flags/listener.js';
import { version } from '../installation.js';
import type { Service } from './run-service.js';

/** Far more than probes and scrapers open. */
const MAX_CONNECTIONS = 256;

interface Answer {
  readonly status: number;
  readonly text: string;
  readonly type?: string;
}

const OK: Answer = { status: 200, text: 'ok\n' };

/** A process's health port: liveness, readiness and metrics, from before its service starts until it exits. */
export class Health {
  private service: Service | undefined;
  private readonly metrics = new Metrics(version, () => this.assertReady());

  private constructor(private readonly stopping: AbortSignal) {}

  static async serve(host: string, port: number, stopping: AbortSignal): Promise<Health> {
    const health = new Health(stopping);
    await claimPort(host, port, '--health-port');
    // Beyond loopback, scrapers come by names that this process cannot know.
    const names = { hosts: isLoopback(host) ? [] : ['*'] };
    const server = createServer((request, response) => {
      response.setHeader('X-Content-Type-Options', 'nosniff');
      if (refusalOfWebPage(request.headers, names)) {
        return void response
          .writeHead(403)
          .end('This port serves no web page, and on loopback no name but localhost\n');
      }
      void health
        .answer(request)
        .catch((error: unknown): Answer => ({ status: 503, text: `${messageOf(error)}\n` }))
        .then(({ status, text, type = 'text/plain; charset=utf-8' }) =>
          response.writeHead(status, { 'Content-Type': type }).end(text),
        );
    });
    server.maxConnections = MAX_CONNECTIONS;
    await once(server.listen({ host, port }), 'listening');
    return health;
  }

  watch(service: Service): void {
    this.service = service;
    service.measure(this.metrics);
  }

  private async answer({ url = '' }: IncomingMessage): Promise<Answer> {
    switch (url.split('?', 1)[0]) {
      case '/health':
        this.assertUp();
        return OK;
      case '/health/live':
      case '/livez':
      case '/healthz':
        return OK;
      case '/health/ready':
      case '/readyz':
        await this.assertReady();
        return OK;
      case '/metrics':
      case '/v1/metrics':
        return { status: 200, text: await this.metrics.text(), type: PROMETHEUS_CONTENT_TYPE };
      default:
        return { status: 404, text: 'This port serves /health, /health/live, /health/ready and /metrics\n' };
    }
  }

  private assertUp(): Service {
    if (this.stopping.aborted) throw new Error('Not ready: stopping');
    if (!this.service) throw new Error('Not ready: starting');
    return this.service;
  }

  private async assertReady(): Promise<void> {
    await this.assertUp().assertReady();
  }
}
