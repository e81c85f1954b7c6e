import { Flag } from './flag.js';
import { amount, durationMs, host, oneOf, port } from './values.js';

export interface ProcessFlags {
  readonly bind: string;
  readonly logLevel: string;
}

export const processFlags = [
  new Flag('--bind <address>', 'the address to listen on', host, { fallback: '127.0.0.1' }),
  new Flag('--log-level <level>', 'debug, info, warn or error', oneOf(['debug', 'info', 'warn', 'error']), {
    fallback: 'info',
  }),
];

export const portFlag = new Flag('--port <port>', "the HTTP API's port", port, { fallback: '4646' });

export const healthPortFlag = new Flag('--health-port <port>', 'serve liveness, readiness and metrics here', port);

/** Durations are in milliseconds. */
export interface WriterFlags {
  readonly nodeTimeout: number;
  readonly collectAfter: number;
  readonly snapshotEvery?: number;
}

export const writerFlags = [
  new Flag('--node-timeout <duration>', 'a node silent this long is down', durationMs('1s', '24h'), {
    fallback: '15s',
  }),
  new Flag('--collect-after <duration>', 'collect work that finished this long ago', durationMs('1s', '8760h'), {
    fallback: '4h',
  }),
  new Flag('--snapshot-every <commits>', 'take a snapshot after this many commits', amount),
];
