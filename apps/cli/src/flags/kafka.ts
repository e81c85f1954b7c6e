import type { KafkaSecurity } from '#libs/log';
import { TlsFiles } from '#libs/transport';
import { Flag } from './flag.js';
import { passwordFrom } from './secret.js';
import { Expected, file, host, type Parse } from './values.js';

const PASSWORD_VARIABLE = 'DROVER_KAFKA_PASSWORD';
const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;
type Mechanism = (typeof MECHANISMS)[number];

export interface KafkaSecurityFlags {
  readonly kafkaTls?: boolean;
  readonly kafkaCa?: string;
  readonly kafkaCert?: string;
  readonly kafkaKey?: string;
  readonly kafkaServerName?: string;
  readonly kafkaSasl?: Mechanism;
  readonly kafkaUsername?: string;
  readonly kafkaPasswordFile?: string;
}

const mechanism: Parse<Mechanism> = (text) => {
  const known = MECHANISMS.find((name) => name === text.toLowerCase());
  if (known) return known;
  throw new Expected(`one of ${MECHANISMS.join(', ')}`);
};

export const kafkaSecurityFlags = [
  new Flag('--kafka-tls', 'reach Kafka by TLS, which the next four flags imply'),
  new Flag('--kafka-ca <file>', "the CA of the brokers' certificates; else the public ones", file),
  new Flag('--kafka-cert <file>', 'the certificate to show the brokers', file),
  new Flag('--kafka-key <file>', "that certificate's key", file),
  new Flag('--kafka-server-name <name>', "the name in the brokers' certificates, if not their addresses'", host),
  new Flag('--kafka-sasl <mechanism>', `log in by ${MECHANISMS.join(', ')}`, mechanism),
  new Flag('--kafka-username <name>', 'the SASL user', String),
  new Flag('--kafka-password-file <file>', `its password; or put that itself in ${PASSWORD_VARIABLE}`, file),
];

function tlsOf({ kafkaTls, kafkaCa, kafkaCert, kafkaKey, kafkaServerName }: KafkaSecurityFlags): KafkaSecurity['tls'] {
  if (!(kafkaTls || kafkaCa || kafkaCert || kafkaKey || kafkaServerName)) return undefined;
  return new TlsFiles({
    ca: { setting: '--kafka-ca', path: kafkaCa },
    cert: { setting: '--kafka-cert', path: kafkaCert },
    key: { setting: '--kafka-key', path: kafkaKey },
    serverName: kafkaServerName,
  });
}

function saslOf({ kafkaSasl, kafkaUsername: username, kafkaPasswordFile }: KafkaSecurityFlags): KafkaSecurity['sasl'] {
  const password = passwordFrom({ setting: '--kafka-password-file', path: kafkaPasswordFile }, PASSWORD_VARIABLE);
  if (kafkaSasl && username && password) return { mechanism: kafkaSasl, username, password };
  if (!kafkaSasl && !username && !password) return undefined;
  throw new Error(
    `SASL needs all of --kafka-sasl, --kafka-username, and --kafka-password-file or ${PASSWORD_VARIABLE}.`,
  );
}

/** Call it once: it takes the password out of the environment. */
export function kafkaSecurityOf(flags: KafkaSecurityFlags): KafkaSecurity {
  return { tls: tlsOf(flags), sasl: saslOf(flags) };
}
