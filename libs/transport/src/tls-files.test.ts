import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterAll, expect, jest, test } from '@jest/globals';
import { Authority, tlsFiles } from './testing/authority.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-tls-'));
const authority = new Authority(directory);
const [one, two] = [authority.issue('one'), authority.issue('two')];
afterAll(() => rmSync(directory, { recursive: true }));

test.each([
  [{ cert: one.cert }, '--cert needs --key'],
  [{ key: one.key }, '--key needs --cert'],
  [{ ...one, key: two.key }, /--key \(.*two.key\) is not the key of the certificate in --cert \(.*one.pem\)/],
  [{ cert: one.key, key: one.cert }, /--cert .* holds no certificate/],
  [{ ...one, key: one.cert }, /--key .* holds no private key/],
  [{ ca: one.key }, /--ca .* holds no certificate/],
  [{ ca: join(directory, 'none') }, /--ca .* no such file/],
])('bad files %# are refused by name', (paths, message) => expect(() => tlsFiles(paths)).toThrow(message));

test('so are an expired certificate, and a key without its passphrase', () => {
  const key = join(directory, 'locked.key');
  execFileSync('openssl', ['pkey', '-in', one.key, '-aes256', '-passout', 'pass:open', '-out', key]);
  expect(() => tlsFiles({ ...one, key })).toThrow('has a passphrase');
  expect(tlsFiles({ ...one, key }, { passphrase: 'open' }).certificate?.subject).toBe('CN=one');
  const now = jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2999-01-01'));
  expect(() => tlsFiles(one)).toThrow('expired on');
  now.mockRestore();
});

test('a client takes up a renewed pair once both files have changed, and prints no key', () => {
  const own = authority.issue('own');
  const files = tlsFiles(own);
  const subjectAfter = (from: string, to: string) => {
    copyFileSync(from, to);
    files.forClient();
    return files.certificate?.subject;
  };
  expect([subjectAfter(two.cert, own.cert), subjectAfter(two.key, own.key)]).toEqual(['CN=own', 'CN=two']);
  expect(inspect(files, { depth: 9 }) + JSON.stringify(files)).not.toContain('PRIVATE');
});
