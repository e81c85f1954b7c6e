import { z } from 'zod';
import { decode, type Current } from '../schema/decode.js';
import { id, whole } from '../schema/fields.js';
import { family, record, type ValueOf } from '../schema/versioned.js';

/** How often an API instance says which nodes it has heard, also when it has heard none. */
export const API_SIGNAL_INTERVAL_MS = 1000;

const signalKinds = [
  // `api` names the instance that holds these nodes' connections.
  record('NodesHeard', 1, { nodeIds: z.array(id), api: id.optional() }),
  record('WriterAlive', 1, { epoch: whole }),
  // Lets a standby take over at once after a clean stop.
  record('WriterResigned', 1, { epoch: whole }),
  // The API instances elect one to read the inbox.
  record('InboxClaimed', 1, { reader: id, term: whole }),
  record('LevelSupported', 1, { service: id, level: whole }),
  // So that no API encrypts variables with a key that another lacks.
  record('KeysHeld', 1, { api: id, keyIds: z.array(id) }),
];
const signals = family('signal', signalKinds);

/** One record of the `signals` topic. */
export type Signal = ValueOf<typeof signalKinds>;

export function encodeSignal(signal: Signal, level?: number): string {
  return JSON.stringify(signals.stamp(signal, level));
}

export function decodeSignal(text: string): Current<Signal> {
  return decode(signals.schema, text);
}
