import { explainTlsError, type TlsFiles } from '#libs/transport';
import { messageOf } from '../service/lifetime.js';
import { exchange } from './exchange.js';

export interface RemoteOptions {
  readonly address: string;
  readonly token?: string | undefined;
  readonly region?: string | undefined;
  readonly tls?: TlsFiles | undefined;
}

export interface RemoteRequest {
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: unknown;
  readonly signal?: AbortSignal;
}

/** An answer other than success. */
export class RemoteError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An HTTP API that speaks Nomad's protocol: Drover's, or Nomad's own. */
export class Remote {
  readonly address: string;

  constructor(private readonly options: RemoteOptions) {
    const { address } = options;
    if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
      throw new Error(`The address must be a URL such as http://127.0.0.1:4646, not ${JSON.stringify(address)}.`);
    }
    this.address = address.replace(/\/+$/, '');
  }

  /** `path` follows `/v1/`, and is already escaped. Throws `RemoteError` for any answer but success. */
  async send(method: string, path: string, { query, body, signal }: RemoteRequest = {}): Promise<Response> {
    const { token, region, tls } = this.options;
    const url = new URL(`${this.address}/v1/${path}`);
    for (const [name, value] of Object.entries({ region, ...query })) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = token ? { 'X-Nomad-Token': token } : undefined;
    const text = body === undefined ? undefined : JSON.stringify(body);
    const response = await exchange(url, { method, headers, signal, tls, body: text }).catch((error: unknown) => {
      throw new Error(`Cannot reach ${this.address}: ${explainTlsError(error) ?? messageOf(error)}`);
    });
    if (response.ok) return response;
    throw new RemoteError(
      response.status,
      (await response.text()).trim() || `${url.pathname} answered ${response.status}`,
    );
  }

  /** Null for an empty answer. */
  async json(method: string, path: string, request?: RemoteRequest): Promise<unknown> {
    const text = await (await this.send(method, path, request)).text();
    try {
      return text === '' ? null : JSON.parse(text);
    } catch {
      throw new Error(`${this.address} did not answer /v1/${path} with JSON. Is that the right address?`);
    }
  }
}
