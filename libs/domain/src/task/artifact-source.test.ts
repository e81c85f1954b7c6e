import { expect, test } from '@jest/globals';
import { listedDigest } from './artifact-content.js';
import { artifactProblem, gitHostOf, parseArtifactSource } from './artifact-source.js';

const MD5 = 'a'.repeat(32);

test.each([
  ['https://h.test/a/app.tar.gz', {}, { fileName: 'app.tar.gz', archive: { container: 'tar', compression: 'gz' } }],
  ['https://h.test/app.zip?archive=false', {}, { url: 'https://h.test/app.zip', archive: null }],
  ['https://h.test/get', { archive: 'tzst' }, { archive: { container: 'tar', compression: 'zst' } }],
  ['https://h.test/a.zip//bin/', {}, { url: 'https://h.test/a.zip', subdirectory: 'bin' }],
  ['https://h.test/my%20app', {}, { fileName: 'my app' }],
  [
    `https://me:pw@h.test/a?sig=a%2Fb+c&checksum=md5:${MD5.toUpperCase()}`,
    { filename: 'b', v: '1 2' },
    {
      url: 'https://me:pw@h.test/a?sig=a%2Fb+c&v=1%202',
      shown: 'https://h.test/a',
      fileName: 'b',
      checksum: { algorithm: 'md5', hex: MD5 },
    },
  ],
  [
    'https://b.s3.amazonaws.com/a',
    { checksum: 'file:https://h.test/S' },
    { checksum: { listUrl: 'https://h.test/S' } },
  ],
  ['https://github.com/o/r/raw/a', {}, { kind: 'http' }],
  [
    'github.com/o/r/docs?ref=v1',
    {},
    { kind: 'git', url: 'https://github.com/o/r.git', subdirectory: 'docs', ref: 'v1' },
  ],
  ['git::https://h.test/r.git//a/b/?ref=x', { ref: 'y', depth: '1' }, { subdirectory: 'a/b', ref: 'y', depth: 1 }],
  ['git@h.test:o/r.git//a', { sshkey: 'a+b/c=' }, { url: 'git@h.test:o/r.git', subdirectory: 'a', sshKey: 'a+b/c=' }],
  ['git::ssh://git@h.test:2222/r', {}, { kind: 'git', shown: 'ssh://h.test:2222/r' }],
])('%s with %j', (source, options, expected) => {
  expect(parseArtifactSource(source, options)).toMatchObject(expected);
});

test.each([
  ['s3::https://s3.amazonaws.com/${meta.bucket}/a', {}, 'S3'],
  ['b.s3-eu-west-1.amazonaws.com/a', {}, 'S3'],
  ['gcs::https://www.googleapis.com/storage/v1/b/a', {}, 'GCS'],
  ['hg::https://h.test/r', {}, 'Mercurial'],
  ['ftp://h.test/a', {}, 'ftp sources'],
  ['/etc/hostname', {}, 'host volume'],
  ['git::file:///srv/r', {}, 'host volume'],
  ['git::ext::sh -c id', {}, 'not a URL'],
  ['git::--upload-pack=x:y', {}, 'not a URL'],
  ['git::ssh://-oProxyCommand=x/r', {}, 'not a URL'],
  ['git::https://h.test/r', { ref: '--upload-pack=x' }, 'its ref'],
  ['git::https://h.test/r', { depth: '-1' }, 'its depth'],
  ['git::https://h.test/r', { checksum: MD5 }, 'not "checksum"'],
  ['git::https://h.test/r//../x', {}, '".."'],
  ['https://h.test/a', { filename: '../b' }, '".."'],
  ['https://h.test/a%2F..%2F..%2Fb', {}, '".."'],
  ['https://h.test/a', { checksum: `sha256:${MD5}` }, 'its checksum'],
  ['https://h.test/a', { archive: 'rar' }, 'its archive'],
])('%s with %j is refused', (GetterSource, GetterOptions, cause) => {
  expect(artifactProblem({ GetterSource, GetterOptions })).toContain(cause);
});

test('what the node fills in is judged there', () => {
  expect(artifactProblem({ GetterSource: '${meta.url}', GetterOptions: {} })).toBeUndefined();
});

test("a submodule's remote must name a host", () => {
  expect(gitHostOf('git@h.test:/srv/r')).toBe('h.test');
  for (const remote of ['/srv/r', 'file:///srv/r', 'ext::id']) expect(() => gitHostOf(remote)).toThrow('not a URL');
});

test.each([`${'b'.repeat(32)}  other\r\n${MD5} *./dist/app\r\n`, `MD5 (app) = ${MD5}`, `${MD5}\n`])(
  'a digest is found in %j',
  (list) => expect(listedDigest(list, ['app'])).toEqual({ algorithm: 'md5', hex: MD5 }),
);
