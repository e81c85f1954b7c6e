import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Several times a bundle of every public CA. A larger file was named by mistake. */
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export interface NamedFile {
  /** The flag or variable that gives it, for messages. */
  readonly setting: string;
  readonly path: string | undefined;
}

export const describe = ({ setting, path }: NamedFile): string => `${setting} (${path})`;

function readText(path: string): string {
  if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES} bytes`);
  return readFileSync(path, 'utf8');
}

export function parseFile<Value>(file: NamedFile, parse: (text: string) => Value): Value {
  try {
    const { path = '' } = file;
    const paths = statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
    const files = paths.filter((each) => !statSync(each).isDirectory());
    return parse(files.map(readText).join('\n'));
  } catch (error) {
    throw new Error(`Cannot use ${describe(file)}: ${String(Reflect.get(Object(error), 'message'))}.`);
  }
}

export function certificatesIn(text: string): [X509Certificate, ...X509Certificate[]] {
  const [first, ...rest] = (text.match(CERTIFICATE) ?? []).map((pem) => {
    try {
      return new X509Certificate(pem);
    } catch {
      throw new Error('a certificate in it is damaged');
    }
  });
  if (!first) throw new Error('it holds no certificate in PEM form');
  return [first, ...rest];
}

export function currentChainIn(text: string): [X509Certificate, ...X509Certificate[]] {
  const chain = certificatesIn(text);
  const [{ validFrom, validTo }] = chain;
  if (Date.parse(validTo) < Date.now()) throw new Error(`the certificate expired on ${validTo}`);
  if (Date.parse(validFrom) > Date.now()) throw new Error(`the certificate is not valid before ${validFrom}`);
  return chain;
}

export function privateKeyIn(text: string, passphrase: string | undefined): KeyObject {
  try {
    return createPrivateKey({ key: text, passphrase: passphrase ?? '' });
  } catch {
    if (!text.includes('ENCRYPTED')) throw new Error('it holds no private key in PEM form');
    throw new Error(
      passphrase ? 'the passphrase is wrong' : 'the key has a passphrase, which `openssl pkey` can take off',
    );
  }
}
