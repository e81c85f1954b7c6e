import { constants, createHash, createPrivateKey, privateDecrypt, randomUUID } from 'node:crypto';
import { v5 as uuidV5 } from 'uuid';
import { Problem } from '../hcl/errors.js';
import type { HclFunction } from '../hcl/scope.js';
import { define, explaining, onText, type Arguments, type FunctionTable } from './define.js';
import { decodeBase64, decodeUtf8 } from './encodings.js';
import { bcryptjs } from './libraries.js';

const DIGEST_STEPS = 20;
const BCRYPT_STEPS_PER_ROUND = 250;
const MAX_BCRYPT_BYTES = 72;
const RSA_STEPS = 200_000;
/** The time to decrypt grows with the cube of this. */
const MAX_RSA_BITS = 8192;

const UUID_NAMESPACES = new Map([
  ['dns', uuidV5.DNS],
  ['url', uuidV5.URL],
  ['oid', '6ba7b812-9dad-11d1-80b4-00c04fd430c8'],
  ['x500', '6ba7b814-9dad-11d1-80b4-00c04fd430c8'],
]);

function digest(algorithm: string): HclFunction {
  return onText((text, budget) => {
    budget.spend(DIGEST_STEPS);
    return createHash(algorithm).update(text).digest('hex');
  });
}

function bcrypt(args: Arguments): string {
  const cost = args.values.length > 1 ? args.whole(1, 4, 31) : 10;
  if (Buffer.byteLength(args.text(0)) > MAX_BCRYPT_BYTES)
    throw new Problem(`it takes at most ${MAX_BCRYPT_BYTES} bytes`);
  args.budget.spend(2 ** cost * BCRYPT_STEPS_PER_ROUND);
  // The same hash under the name that Go gives it, which more readers know.
  return bcryptjs()
    .hashSync(args.text(0), cost)
    .replace(/^\$2b\$/, '$$2a$$');
}

function rsaDecrypt(args: Arguments): string {
  args.budget.spend(RSA_STEPS);
  const key = explaining('invalid private key', () => createPrivateKey(args.text(1)));
  if ((key.asymmetricKeyDetails?.modulusLength ?? 0) > MAX_RSA_BITS) {
    throw new Problem(`the key is longer than the limit of ${MAX_RSA_BITS} bits`);
  }
  // Node refuses to remove PKCS #1 padding, for fear of timing attacks. Here, whoever asks has the key.
  const options = { key, padding: constants.RSA_NO_PADDING };
  const block = explaining('cannot decrypt', () => privateDecrypt(options, decodeBase64(args.text(0))));
  const paddingEnd = block.indexOf(0, 2);
  if (block[0] !== 0 || block[1] !== 2 || paddingEnd < 10) throw new Problem('the text was not encrypted for this key');
  return decodeUtf8(block.subarray(paddingEnd + 1), 'the result');
}

function nameBasedUuid(args: Arguments): string {
  args.budget.spend(DIGEST_STEPS + args.text(1).length);
  const digits = (UUID_NAMESPACES.get(args.text(0)) ?? args.text(0)).replace(/^urn:uuid:|[-{}]/g, '');
  if (!/^[\da-f]{32}$/i.test(digits)) throw new Problem('the namespace must be dns, url, oid, x500 or a UUID');
  return uuidV5(Buffer.from(args.text(1)), Buffer.from(digits, 'hex'));
}

export const cryptoFunctions: FunctionTable = {
  bcrypt: define([1, 2], bcrypt),
  md5: digest('md5'),
  rsadecrypt: define(2, rsaDecrypt),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  sha512: digest('sha512'),
  uuidv4: define(0, () => randomUUID()),
  uuidv5: define(2, nameBasedUuid),
};
