import type { NodeStub } from '../support/api-client.js';

/** Longer than an API takes to say that it cannot answer. */
const TIMEOUT_MS = 60_000;

export interface Answer {
  /** Zero if no answer came. */
  readonly status: number;
  readonly text: string;
  readonly index: number;
}

const REFUSED = 'ECONNREFUSED';

/** Takes the APIs in turn. Like a load balancer, it tries another only if the connection was refused. */
export class Client {
  private turn = 0;

  constructor(readonly urls: readonly string[]) {}

  async ask(method: string, route: string, body?: unknown): Promise<Answer> {
    const first = this.turn++ % this.urls.length;
    const answer = await this.askOnly(first, method, route, body);
    return answer.text === REFUSED ? this.askOnly((first + 1) % this.urls.length, method, route, body) : answer;
  }

  async askOnly(api: number, method: string, route: string, body?: unknown): Promise<Answer> {
    try {
      const init = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
      const response = await fetch(`${this.urls[api]}/v1/${route}`, init);
      const index = Number(response.headers.get('x-nomad-index'));
      return { status: response.status, text: await response.text(), index };
    } catch (error) {
      const { cause } = error as { cause?: NodeJS.ErrnoException };
      return { status: 0, text: cause?.code ?? String(error), index: 0 };
    }
  }

  /** Throws on anything but a 200. */
  async json<Value>(method: string, route: string, body?: unknown): Promise<Value> {
    const { status, text } = await this.ask(method, route, body);
    if (status !== 200) throw new Error(`${method} ${route} answered ${status}: ${text}`);
    return JSON.parse(text) as Value;
  }

  nodes(): Promise<NodeStub[]> {
    return this.json('GET', 'nodes');
  }
}
