import { request } from 'node:http';
import { startApi, type ApiOptions, type RunningApi } from '#apps/api';
import { skipInitdb } from '../../support/pglite.js';
import { until } from '../../support/until.js';
import { logger, type Region } from './region.js';

export interface Answer {
  readonly status: number;
  readonly headers: Record<string, string | string[] | undefined>;
  readonly text: string;
  readonly json: ReturnType<typeof JSON.parse>;
  readonly index: number;
}

interface Extras {
  readonly headers?: Record<string, string>;
  readonly signal?: AbortSignal;
}

type Federated = Partial<ApiOptions>;

/** A running API, and a client that sends no Content-Type, like Nomad's. */
export class Api {
  private constructor(readonly running: RunningApi) {}

  static async listen({ log }: Region, database: ApiOptions['database'], federated: Federated = {}): Promise<Api> {
    await skipInitdb(database);
    return new Api(
      await startApi({ log, host: '127.0.0.1', port: 0, database, version: '1.2.3', logger, ...federated }),
    );
  }

  static async start(region: Region, database: ApiOptions['database'], federated?: Federated): Promise<Api> {
    const api = await Api.listen(region, database, federated);
    await api.ready();
    return api;
  }

  ready(): Promise<void> {
    return until(async () => (await this.get('status/leader')).status === 200);
  }

  /** Text and bytes are sent as they are, and anything else as JSON. */
  send(method: string, route: string, body?: unknown, extras: Extras = {}): Promise<Answer> {
    const payload = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    return new Promise((resolve, reject) => {
      const target = { host: '127.0.0.1', port: this.running.port, path: `/v1/${route}`, agent: false };
      request({ ...target, method, ...extras }, (response) => {
        const chunks: Buffer[] = [];
        response.on('error', reject).on('data', (chunk) => chunks.push(chunk));
        response.on('end', () => {
          const { statusCode: status = 0, headers } = response;
          const text = Buffer.concat(chunks).toString();
          const json = headers['content-type']?.startsWith('application/json') ? JSON.parse(text) : undefined;
          resolve({ status, headers, text, json, index: Number(headers['x-nomad-index']) });
        });
      })
        .on('error', reject)
        .end(payload);
    });
  }

  get(route: string, extras?: Extras): Promise<Answer> {
    return this.send('GET', route, undefined, extras);
  }

  /** The JSON of an answer that must be a 200. */
  async ok(method: string, route: string, body?: unknown): Promise<Answer['json']> {
    const { status, text, json } = await this.send(method, route, body);
    if (status !== 200) throw new Error(`${method} ${route} answered ${status}: ${text}`);
    return json;
  }

  read(route: string): Promise<Answer['json']> {
    return this.ok('GET', route);
  }

  put(route: string, body?: unknown): Promise<Answer['json']> {
    return this.ok('PUT', route, body);
  }

  async ids(route: string): Promise<string[]> {
    return (await this.read(route)).map(({ ID }: { ID: string }) => ID);
  }

  untilBlocked(count: number): Promise<void> {
    return until(async () => (await this.read('agent/self')).stats.projection.blocked_reads === String(count));
  }
}

/** What each group of route tests is given. They share one region, so each uses names of its own. */
export interface Stack {
  api: Api;
  region: Region;
}
