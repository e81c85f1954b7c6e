import { decode, DecodeError } from '#libs/domain';
import { HttpError, VIA_HEADER } from '../http/index.js';
import { FORWARD_PATIENCE_MS, tokenHeader, type PeerAnswer, type Peers } from '../regions/index.js';
import type { CloudEvent } from './cloud-event.js';
import { receiptEventSchema, type ReceiptEvent } from './receipt.js';

const OUTCOME_UNKNOWN = 504;

const peerReceipt = receiptEventSchema.pick({ data: true });

export interface Forwarded {
  readonly answer: PeerAnswer;
  readonly outcome: ReceiptEvent['data'];
}

/** Hands a message to another region's inbox. That remembers its source and id too, so asking twice is safe. */
export async function forward(
  peers: Peers,
  region: string,
  event: CloudEvent,
  { via, signal, secret }: { via: readonly string[]; signal: AbortSignal; secret: string | undefined },
): Promise<Forwarded> {
  const request = {
    method: 'POST',
    url: '/v1/inbox',
    headers: { [VIA_HEADER]: via.join(), ...tokenHeader(secret) },
    signal,
  };
  const ask = (): Promise<PeerAnswer> =>
    peers.ask(region, { ...request, body: Buffer.from(JSON.stringify(event)), patienceMs: FORWARD_PATIENCE_MS });
  const answer = await ask().catch((error: unknown) => {
    if (!(error instanceof HttpError && error.status === OUTCOME_UNKNOWN)) throw error;
    // If this fails too, it is still the first try that may have taken effect.
    return ask().catch(() => Promise.reject(error));
  });
  if (answer.status !== 200) throw new HttpError(answer.status, `Region "${region}" answered: ${answer.text}`);
  try {
    return { answer, outcome: decode(peerReceipt, answer.text).data };
  } catch (error) {
    if (!(error instanceof DecodeError)) throw error;
    throw new HttpError(502, `The answer from the address of region "${region}" is not a receipt`);
  }
}
