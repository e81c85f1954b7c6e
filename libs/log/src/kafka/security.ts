import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import type { SASLOptions } from 'kafkajs';
import { explainTlsError, type TlsFiles } from '#libs/transport';

export interface KafkaSecurity {
  readonly tls?: TlsFiles | undefined;
  readonly sasl?: Extract<SASLOptions, { password: string }> | undefined;
}

/** A TLS alert begins so. As the start of Kafka's answer, it would announce over 300 MB. */
const TLS_ALERT = 0x1503;

/** kafkajs keeps only the text of a failed log-in, and calls a cut connection one too. */
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/Authentication failed(:| during)/, 'The SASL user name or password is wrong.'],
  [/support the requested SASL mechanism|mechanism is not supported/, 'Choose another with --kafka-sasl.'],
  [/not valid given the current SASL state/, 'This listener takes no SASL.'],
  [
    /authorization failed|Not authorized to access/i,
    "Kafka's ACLs must let this user create, describe, read and write the region's topics.",
  ],
];
const TLS_FAULT = 'TLS failed: ';

/** Opens a socket to a broker. `refuse` hears of faults that are in the settings. */
export function dial(
  { tls }: KafkaSecurity,
  { host, port, onConnect }: { host: string; port: number; onConnect: () => void },
  refuse: (error: Error) => void,
): Socket {
  if (!tls) {
    return connect({ host, port, noDelay: true }, onConnect).once('data', (bytes: Buffer) => {
      if (bytes.length < 2 || bytes.readUInt16BE() !== TLS_ALERT) return;
      refuse(new Error(`${TLS_FAULT}the broker requires it. Give --kafka-tls or --kafka-ca`));
    });
  }
  const options = { host, port, ...(!isIP(host) && { servername: host }), ...tls.forClient() };
  return connectSecurely(options, onConnect)
    .setNoDelay()
    .once('error', (error) => {
      const fault = explainTlsError(error);
      if (fault) refuse(new Error(`${TLS_FAULT}${fault}. See --kafka-ca and --kafka-cert`));
    });
}

/** The error to stop with, if Kafka's fault is one that waiting does not mend. */
export function refusalIn({ message }: Error): Error | undefined {
  if (message.includes(TLS_FAULT)) return new Error(message);
  const advice = REFUSALS.find(([pattern]) => pattern.test(message))?.[1];
  return advice === undefined ? undefined : new Error(`${message} ${advice}`);
}

/** A broker hangs up without a word on TLS that it does not speak, and on a client that skips SASL. So does a proxy. */
export function withHint({ message }: Error, { tls, sasl }: KafkaSecurity = {}): string {
  if (tls && message.includes('before secure TLS connection')) return `${message} Does this listener speak TLS?`;
  return !sasl && /Closed connection/.test(message)
    ? `${message} Does this listener require SASL (--kafka-sasl)?`
    : message;
}
