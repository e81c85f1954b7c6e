import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ServiceCopy } from '../../support/cluster.js';

/** A copy that is slow on a loaded machine still counts as answering. */
const ANSWER_TIMEOUT_MS = 30_000;

export interface Answer {
  readonly ready: boolean;
  readonly allocId: string;
  readonly release: string;
  readonly pid: number;
}

/** Asks a copy of `web`, on a new connection: a kept one could hide that it no longer listens. */
export async function ask({ Address, Port }: ServiceCopy, path = '/'): Promise<Answer> {
  const options = { host: Address, port: Port, path, agent: false, signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => get(options, resolve).on('error', reject));
  return { ...JSON.parse(await text(response)), ready: response.statusCode === 200 };
}

/** Nothing listens on its port any more, or another copy has been given that port. */
export function isGone(copy: ServiceCopy): Promise<boolean> {
  return ask(copy).then(
    ({ allocId }) => allocId !== copy.AllocID,
    ({ code }) => code === 'ECONNREFUSED',
  );
}
