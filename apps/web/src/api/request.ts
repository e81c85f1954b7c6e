import { parseJson } from './json';
import { currentToken } from './token';

/** Empty values are left out. */
export type Params = Readonly<Record<string, string | number | boolean | undefined>>;

/** A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.status : undefined;
}

/** A template whose values can only ever be one segment each. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value.toWellFormed())));
}

export function queryString(params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== '');
  return given.length === 0 ? '' : `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export interface Asking {
  readonly method?: 'GET' | 'PUT' | 'DELETE';
  readonly params?: Params;
  /** Text is sent as it is, and anything else as JSON. */
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  readonly token?: string;
}

/** Asks the region in the page's address, as whoever is signed in. `route` follows `/v1/`. */
export async function request(route: string, asking: Asking = {}): Promise<Response> {
  const { method = 'GET', params, body, signal, token = currentToken() } = asking;
  const region = new URLSearchParams(location.search).get('region') ?? undefined;
  const response = await fetch(`/v1/${route}${queryString({ region, ...params })}`, {
    method,
    signal,
    cache: 'no-store',
    headers: token ? { 'X-Nomad-Token': token } : {},
    ...(body !== undefined && { body: typeof body === 'string' ? body : JSON.stringify(body) }),
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : new ApiError(0, 'The API did not answer.');
  });
  if (!response.ok) throw new ApiError(response.status, (await response.text()) || response.statusText);
  return response;
}

export async function ask<Answer>(route: string, asking?: Asking): Promise<Answer> {
  return parseJson((await (await request(route, asking)).text()) || 'null');
}

export function put<Answer>(route: string, body?: unknown, params?: Params): Promise<Answer> {
  return ask(route, { method: 'PUT', body, params });
}

/** An answer's text as it arrives. */
export async function* piecesOf({ body }: Response): AsyncIterable<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) yield piece.value;
}
