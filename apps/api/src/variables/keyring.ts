import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { variableKey, type Items, type Sealed, type VariableName } from '#libs/domain';
import { z } from 'zod';
import { HttpError } from '../http/index.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const pairsSchema = z.array(z.tuple([z.string(), z.string()]));

/** The API lacks the key for what it was asked. */
export class KeyError extends HttpError {}

const derive = (secret: string, purpose: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'drover variables', purpose, bytes));

/** Encrypts a variable's items, bound to its namespace and path, so that a box cannot be moved to another. */
export class Keyring {
  private readonly key: { readonly id: string; readonly bytes: Buffer } | undefined;

  constructor(secret: string | undefined) {
    if (secret) this.key = { id: derive(secret, 'id', 6).toString('hex'), bytes: derive(secret, CIPHER, 32) };
  }

  /** Throws if there is none. */
  requireKey(): { readonly id: string; readonly bytes: Buffer } {
    if (this.key) return this.key;
    throw new KeyError(
      501,
      'Variables are off, as this API has no key to encrypt them with. ' +
        'Start it with --variables-key-file, or set DROVER_VARIABLES_KEY.',
    );
  }

  seal(name: VariableName, items: Items): Sealed {
    const key = this.requireKey();
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, nonce).setAAD(Buffer.from(variableKey(name)));
    const parts = [nonce, cipher.update(JSON.stringify([...items])), cipher.final(), cipher.getAuthTag()];
    return { keyId: key.id, box: Buffer.concat(parts).toString('base64') };
  }

  open(variable: VariableName & { readonly sealed: Sealed }): Items {
    const key = this.requireKey();
    const { keyId, box } = variable.sealed;
    const subject = `The variable "${variable.path}"`;
    if (keyId !== key.id) {
      const keys = `is encrypted with the key ${keyId}, but this API has the key ${key.id}`;
      throw new KeyError(500, `${subject} ${keys}. Start it with the right key.`);
    }
    try {
      const bytes = Buffer.from(box, 'base64');
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, key.bytes, nonce, { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(variableKey(variable))).setAuthTag(bytes.subarray(-TAG_BYTES));
      const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      return new Map(pairsSchema.parse(JSON.parse(text.toString())));
    } catch {
      throw new KeyError(500, `${subject} cannot be decrypted: it was damaged, or copied from another path.`);
    }
  }
}
