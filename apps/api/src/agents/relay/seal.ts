import { createCipheriv, createDecipheriv, createPublicKey, diffieHellman } from 'node:crypto';
import { generateKeyPairSync, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const SALT_BYTES = 16;
const TAG_BYTES = 16;
/** Each box has a key of its own, from its salt, so no nonce is used twice with one. */
const NONCE = Buffer.alloc(12);

/** A key pair that lives only in this process's memory. Once the two ends have stopped, no one can open their boxes. */
export class Seal {
  private readonly pair = generateKeyPairSync('x25519');
  readonly publicKey = this.pair.publicKey.export({ type: 'spki', format: 'der' }).toString('base64');

  close(to: string, text: string): string {
    const salt = randomBytes(SALT_BYTES);
    const cipher = createCipheriv(CIPHER, this.keyFor(to, salt, this.publicKey), NONCE);
    const body = [cipher.update(text), cipher.final()];
    return Buffer.concat([salt, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** Throws unless `from` closed it for this process, and it is unchanged. */
  open(from: string, box: string): string {
    const bytes = Buffer.from(box, 'base64');
    const key = this.keyFor(from, bytes.subarray(0, SALT_BYTES), from);
    const decipher = createDecipheriv(CIPHER, key, NONCE, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(SALT_BYTES, SALT_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(SALT_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }

  private keyFor(other: string, salt: Buffer, sender: string): Buffer {
    const publicKey = createPublicKey({ key: Buffer.from(other, 'base64'), type: 'spki', format: 'der' });
    const shared = diffieHellman({ privateKey: this.pair.privateKey, publicKey });
    return Buffer.from(hkdfSync('sha256', shared, salt, `drover relay ${sender}`, KEY_BYTES));
  }
}
