import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { decodeItems, encodeItems, variableKey, type Items, type Sealed, type VariableName } from '#libs/domain';
import { HttpError } from '../http/index.js';
import type { ApiOptions } from '../options.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The API lacks the key for what it was asked. */
export class KeyError extends HttpError {}

const derive = (secret: string, purpose: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'drover variables', purpose, bytes));

const keyIdOf = (secret: string): string => derive(secret, 'id', 6).toString('hex');

/** Encrypts a variable's items, bound to its namespace and path, so that a box cannot be moved to another. */
export class Keyring {
  /** By ID, oldest first. */
  private keys: ReadonlyMap<string, Buffer> = new Map();
  private secrets = '';

  constructor(private readonly readSecrets: () => readonly string[] = () => []) {
    this.refresh();
  }

  /** Oldest first. */
  get ids(): string[] {
    return [...this.keys.keys()];
  }

  /** Takes up keys that were added or removed, and says whether any were. If it throws, the keys stay. */
  refresh(): boolean {
    const secrets = this.readSecrets();
    if (secrets.join('\n') === this.secrets) return false;
    this.secrets = secrets.join('\n');
    this.keys = new Map(secrets.map((secret) => [keyIdOf(secret), derive(secret, CIPHER, 32)]));
    return true;
  }

  /** Throws if there is none. */
  requireKey(): void {
    if (this.keys.size > 0) return;
    throw new KeyError(
      501,
      'Variables are off, as this API has no key to encrypt them with. ' +
        'Start it with --variables-key-file, or set DROVER_VARIABLES_KEY.',
    );
  }

  seal(name: VariableName, items: Items, keyId: string): Sealed {
    const key = this.keyFor(name, keyId);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(variableKey(name)));
    const parts = [nonce, cipher.update(encodeItems(items)), cipher.final(), cipher.getAuthTag()];
    return { keyId, box: Buffer.concat(parts).toString('base64') };
  }

  open(variable: VariableName & { readonly sealed: Sealed }): Items {
    const { keyId, box } = variable.sealed;
    const key = this.keyFor(variable, keyId);
    try {
      const bytes = Buffer.from(box, 'base64');
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(variableKey(variable))).setAuthTag(bytes.subarray(-TAG_BYTES));
      const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      return decodeItems(text.toString());
    } catch {
      throw new KeyError(
        500,
        `The variable "${variable.path}" cannot be decrypted: it was damaged, or copied from another path.`,
      );
    }
  }

  private keyFor({ path }: VariableName, keyId: string): Buffer {
    this.requireKey();
    const key = this.keys.get(keyId);
    if (key) return key;
    const keys = `is encrypted with the key ${keyId}, but this API has only ${this.ids.join(', ')}`;
    throw new KeyError(500, `The variable "${path}" ${keys}. Give it that key.`);
  }
}

const keyrings = new WeakMap<ApiOptions, Keyring>();

/** An API's routes and its agents' lookups share one. */
export function keyringOf(options: ApiOptions): Keyring {
  const keyring = keyrings.get(options) ?? new Keyring(options.variablesKeys);
  keyrings.set(options, keyring);
  return keyring;
}
