import { isIP } from 'node:net';
import { resolve } from 'node:path';

/** Turns a flag's text into its value, or throws an `Expected`. */
export type Parse<T> = (text: string) => T;

/** Its message completes "--flag must be ...". */
export class Expected extends Error {}

export function integer(min: number, max: number): Parse<number> {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new Expected(`a whole number from ${min} to ${max}`);
  };
}

export const port = integer(1, 65_535);
/** Megahertz, megabytes and commits: any size that Nomad's 32-bit fields can hold. */
export const amount = integer(1, 2 ** 31 - 1);

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };

function toMs(text: string): number {
  if (!/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text)) return NaN;
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return Math.round(parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? NaN), 0));
}

/** A duration as Nomad writes it, between two others, in milliseconds. */
export function durationMs(min: string, max: string): Parse<number> {
  return (text) => {
    const ms = toMs(text);
    if (ms >= toMs(min) && ms <= toMs(max)) return ms;
    throw new Expected(`a duration from ${min} to ${max} with a unit, such as 15s or 1h30m`);
  };
}

export function matching(pattern: RegExp, expected: string): Parse<string> {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new Expected(expected);
  };
}

export const label = matching(/^[^\s\p{Cc}]{1,128}$/u, '1 to 128 characters without spaces');

export const directory: Parse<string> = (text) => {
  if (text) return resolve(text);
  throw new Expected('the path of a directory');
};

export const file: Parse<string> = (text) => {
  if (text) return resolve(text);
  throw new Expected('the path of a file');
};

export const host: Parse<string> = (text) => {
  if (isIP(text) || /^(?![\d.]+$)[a-z\d][a-z\d_.-]{0,252}$/i.test(text)) return text;
  throw new Expected('an IP address or a host name, without a port');
};

export function oneOf(choices: readonly string[]): Parse<string> {
  return (text) => {
    if (choices.includes(text)) return text;
    throw new Expected(`one of ${choices.join(', ')}`);
  };
}

export const boolean: Parse<boolean> = (text) => {
  if (/^(1|true)$/i.test(text)) return true;
  if (/^(0|false)$/i.test(text)) return false;
  throw new Expected('true, false, 1 or 0');
};

export const commaSeparated = (text: string): string[] => text.split(',').map((item) => item.trim());

export const brokers: Parse<string[]> = (text) =>
  commaSeparated(text).map((broker) => {
    const brokerPort = Number(/^[\w.-]+:(\d+)$/.exec(broker)?.[1]);
    if (brokerPort >= 1 && brokerPort <= 65_535) return broker;
    throw new Expected('HOST:PORT, or several with commas between');
  });

export const apiAddresses: Parse<string[]> = (text) =>
  commaSeparated(text).map((address) => {
    if (/^https?:\/\/[^?#]+$/.test(address) && URL.canParse(address)) return address.replace(/\/+$/, '');
    throw new Expected('a URL such as http://127.0.0.1:4646');
  });

export const databaseUrl: Parse<string> = (text) => {
  // `pg` also takes a user with no host, for a Unix socket.
  if (/^postgres(ql)?:\/\//.test(text) && URL.canParse(text.replace('@/', '@socket/'))) return text;
  throw new Expected('a URL such as postgres://user:password@host:5432/drover');
};

export const keyValue: Parse<[string, string][]> = (text) => {
  const [, key, value] = /^([^\s=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new Expected('KEY=VALUE');
  return [[key, value]];
};
