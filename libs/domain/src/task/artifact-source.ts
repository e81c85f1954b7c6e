// What an artifact's source and options mean, in the notation that Nomad's job files use.
// No message here quotes the source, which may hold credentials.
import type { ArtifactSpec } from '../jobspec/index.js';
import { archiveFormatOf, parseChecksum, SourceError, type ArchiveFormat, type Checksum } from './artifact-content.js';

interface Source {
  /** Without credentials or query: fit for an event. */
  readonly shown: string;
  readonly url: string;
  /** The part of the repository or archive that is wanted. Empty for all of it. */
  readonly subdirectory: string;
}

export interface HttpSource extends Source {
  readonly kind: 'http';
  readonly fileName: string;
  readonly archive: ArchiveFormat | null;
  readonly checksum: Checksum | null;
}

export interface GitSource extends Source {
  readonly kind: 'git';
  /** Empty for the default branch. */
  readonly ref: string;
  /** 0 for the whole history. */
  readonly depth: number;
  /** Base64, or empty. */
  readonly sshKey: string;
}

export type ArtifactSource = HttpSource | GitSource;
type Options = ReadonlyMap<string, string>;

const FORCED_GETTER = /^([a-z0-9]+)::/i;
const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;
const FORGE = /^(github\.com|gitlab\.com|bitbucket\.org)\/([^/]+)\/([^/]+?)(?:\.git)?(?:\/(.*))?$/;
const SCP_STYLE = /^(?:\w[\w.-]*@)?([a-z0-9][\w.-]*):(?![:/]\/|[:-])[^\s[]+$/i;
const GIT_SCHEMES = ['https:', 'http:', 'ssh:', 'git:'];
/** These steer the download. Any other option of an HTTP source is sent in its query. */
const HTTP_OPTIONS = ['archive', 'checksum', 'filename'];
const GIT_OPTIONS = ['ref', 'depth', 'sshkey'];

const USE_HTTPS = 'use an https:// URL, such as a presigned one';
const UNSUPPORTED: readonly (readonly [RegExp, string])[] = [
  [/^(s3::|s3:\/\/|[^/:]*\.amazonaws\.com\/)/i, `S3 sources are not supported: ${USE_HTTPS}`],
  [/^(gcs::|gcs?:\/\/|gs:\/\/|[^/:]*\.googleapis\.com\/)/i, `GCS sources are not supported: ${USE_HTTPS}`],
  [/^hg(::|:\/\/)/i, 'Mercurial (hg) sources are not supported: use git, or the URL of an archive'],
  [/^(git::)?(file:|\.{0,2}\/)/i, "a source cannot be a file of the node's: use a host volume, or serve it over HTTP"],
];

function whyUnsupported(source: string): string | undefined {
  const known = UNSUPPORTED.find(([pattern]) => pattern.test(source))?.[1];
  const getter = (FORCED_GETTER.exec(source) ?? SCHEME.exec(source))?.[1]?.toLowerCase();
  if (known || getter === undefined || ['http', 'https', 'git', 'ssh'].includes(getter)) return known;
  return `${getter.slice(0, 32)} sources are not supported: use HTTP, HTTPS or git`;
}

function cut(text: string, mark: string, from = 0): [before: string, after: string] {
  const at = text.indexOf(mark, from);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + mark.length)];
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function relativePath(text: string, what: string): string {
  const names = text.split('/').filter((name) => name !== '' && name !== '.');
  if (names.includes('..') || text.includes('\0')) throw new SourceError(`its ${what} may not hold ".."`);
  return names.join('/');
}

function urlOf(text: string, schemes: readonly string[]): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && schemes.includes(url.protocol) && /^[\w[]/.test(url.hostname) && !/^(-|%2d)/i.test(url.username))
    return url;
  throw new SourceError(`its source is not a URL that begins with ${schemes.map((each) => `${each}//`).join(' or ')}`);
}

const shownOf = ({ protocol, host, pathname }: URL): string => `${protocol}//${host}${pathname}`;

/** The host of a git remote, which must be a URL or `user@host:path`, and not a path or a helper's name. */
export function gitHostOf(remote: string): string {
  const host = SCHEME.test(remote) ? undefined : SCP_STYLE.exec(remote)?.[1];
  return host ?? urlOf(remote, GIT_SCHEMES).hostname;
}

function gitSource(location: string, subdirectory: string, options: Options): GitSource {
  const unknown = [...options.keys()].find((name) => !GIT_OPTIONS.includes(name));
  if (unknown !== undefined) {
    throw new SourceError(
      `a git source takes ${GIT_OPTIONS.join(', ')}, and not ${JSON.stringify(unknown.slice(0, 32))}`,
    );
  }
  const [ref = '', depth = '0', sshKey = ''] = GIT_OPTIONS.map((name) => options.get(name) || undefined);
  if (!/^(?![-+])[^\p{Cc}\s:*]*$/u.test(ref)) throw new SourceError('its ref is not a branch, a tag or a commit');
  if (!/^\d{1,9}$/.test(depth)) throw new SourceError('its depth is not a whole number');
  gitHostOf(location);
  // Git is given the URL as it was understood here, so that the two cannot differ on its host.
  const url = SCHEME.test(location) ? new URL(location) : undefined;
  const shown = url ? shownOf(url) : location.replace(/^[^@:]*@/, '');
  return { kind: 'git', url: url?.href ?? location, shown, subdirectory, ref, depth: Number(depth), sshKey };
}

function httpSource(location: string, subdirectory: string, query: readonly string[], options: Options): HttpSource {
  const url = urlOf(location, ['https:', 'http:']);
  url.search = query.join('&');
  const lastName = unescaped(
    url.pathname
      .replace(/(?<!\/)\/+$/, '')
      .split('/')
      .at(-1) ?? '',
  );
  const archive = archiveFormatOf(lastName, options.get('archive'));
  if (subdirectory !== '' && !archive?.container)
    throw new SourceError('only a repository or an archive has a //subdirectory');
  const fileName = relativePath(options.get('filename') || lastName, 'file name');
  const checksum = parseChecksum(options.get('checksum') ?? '');
  return { kind: 'http', url: url.href, shown: shownOf(url), subdirectory, fileName, archive, checksum };
}

/** Throws a `SourceError` that says what is wrong. An option overrides the same one in the query. */
export function parseArtifactSource(text: string, given: Readonly<Record<string, string>>): ArtifactSource {
  const source = text.trim();
  const unsupported = whyUnsupported(source);
  if (unsupported) throw new SourceError(unsupported);
  const getter = FORCED_GETTER.exec(source)?.[1]?.toLowerCase();
  const [address, queryText] = cut(source.replace(FORCED_GETTER, ''), '?');
  const [location, below] = cut(address, '//', SCHEME.exec(address)?.[0].length);
  const subdirectory = relativePath(below, 'subdirectory');

  // The rest of the query is sent exactly as written, since a signature may cover it.
  const pairs = [
    ...queryText.split('&').filter((pair) => pair !== ''),
    ...Object.entries(given).map((pair) => new URLSearchParams([pair]).toString().replaceAll('+', '%20')),
  ].map((pair) => ({ pair, name: unescaped(cut(pair, '=')[0]), value: unescaped(cut(pair, '=')[1]) }));
  const options = new Map(pairs.map(({ name, value }) => [name, value]));

  const [, forge, owner, repository, path = ''] = FORGE.exec(location) ?? [];
  if (forge) {
    const within = relativePath(`${path}/${subdirectory}`, 'subdirectory');
    return gitSource(`https://${forge}/${owner}/${repository}.git`, within, options);
  }
  if (getter === 'git' || /^(git@|git:\/\/|ssh:\/\/)/i.test(location))
    return gitSource(location, subdirectory, options);
  const query = pairs.filter(({ name }) => !HTTP_OPTIONS.includes(name)).map(({ pair }) => pair);
  return httpSource(location, subdirectory, query, options);
}

/** Why no node could fetch an artifact, if that is known before `${...}` is filled in. */
export function artifactProblem({
  GetterSource,
  GetterOptions,
}: Pick<ArtifactSpec, 'GetterSource' | 'GetterOptions'>): string | undefined {
  const texts = [GetterSource, ...Object.entries(GetterOptions).flat()];
  if (texts.some((text) => text.includes('${'))) return whyUnsupported(GetterSource.trim());
  try {
    parseArtifactSource(GetterSource, GetterOptions);
    return undefined;
  } catch (error) {
    if (error instanceof SourceError) return error.message;
    throw error;
  }
}
