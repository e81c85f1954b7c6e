// How a download is checked and unpacked.

export class SourceError extends Error {}

export type Compression = 'gz' | 'bz2' | 'xz' | 'zst';

export interface ArchiveFormat {
  /** Null for a single compressed file. */
  readonly container: 'tar' | 'zip' | null;
  readonly compression: Compression | null;
}

export interface Digest {
  readonly algorithm: string;
  readonly hex: string;
}

/** A digest, or the URL of a list of them. */
export type Checksum = Digest | { readonly listUrl: string };

const tar = (compression: Compression | null): ArchiveFormat => ({ container: 'tar', compression });
const COMPRESSIONS: readonly Compression[] = ['gz', 'bz2', 'xz', 'zst'];

/** By extension; a longer one comes before its own ending. */
const FORMATS: ReadonlyMap<string, ArchiveFormat> = new Map([
  ...COMPRESSIONS.map((each) => [`tar.${each}`, tar(each)] as const),
  ...COMPRESSIONS.map((each) => [`t${each}`, tar(each)] as const),
  ['tar', tar(null)],
  ['zip', { container: 'zip', compression: null }],
  ...COMPRESSIONS.map((compression) => [compression, { container: null, compression }] as const),
]);

const HEX_LENGTHS: ReadonlyMap<string, number> = new Map(
  Object.entries({ md5: 32, sha1: 40, sha256: 64, sha512: 128 }),
);

/** Null for a file that is kept as it is. */
export function archiveFormatOf(fileName: string, option = ''): ArchiveFormat | null {
  const named = option.toLowerCase();
  if (['false', 'f', '0'].includes(named)) return null;
  if (['', 'true', 't', '1'].includes(named)) {
    return [...FORMATS].find(([extension]) => fileName.endsWith(`.${extension}`))?.[1] ?? null;
  }
  const format = FORMATS.get(named);
  if (format) return format;
  throw new SourceError(`its archive option must be false or one of ${[...FORMATS.keys()].join(', ')}`);
}

/** `sha256:<hex>`, or the digits alone, whose number tells the algorithm. */
function digestOf(text: string): Digest | undefined {
  const [, named, hex = ''] = /^(?:(\w+):)?([0-9a-f]+)$/.exec(text.toLowerCase()) ?? [];
  const algorithm = [...HEX_LENGTHS].find(([, length]) => length === hex.length)?.[0];
  return algorithm && (named ?? algorithm) === algorithm ? { algorithm, hex } : undefined;
}

export function parseChecksum(text: string): Checksum | null {
  if (text === '') return null;
  const checksum = /^file:https?:\/\//i.test(text) ? { listUrl: text.slice('file:'.length) } : digestOf(text.trim());
  if (checksum) return checksum;
  const algorithms = [...HEX_LENGTHS].map(([name, length]) => `${name}:<${length} hex digits>`).join(', ');
  throw new SourceError(`its checksum must be ${algorithms}, or file:<HTTP URL>`);
}

/** Looks a file up in the output of `sha256sum` and its kin, in GNU or BSD style. A digest without a name is any file's. */
export function listedDigest(list: string, fileNames: readonly string[]): Digest | undefined {
  for (const line of list.split('\n').map((each) => each.trim())) {
    const fields =
      /^\w+ ?\((?<name>.*)\) ?= (?<hex>\w+)$/.exec(line) ?? /^(?<hex>\w+)(?:\s+\*?(?<name>.*))?$/s.exec(line);
    const { name = '-', hex = '' } = fields?.groups ?? {};
    const digest = digestOf(hex);
    if (digest && (name === '-' || fileNames.includes(name.split('/').at(-1) ?? ''))) return digest;
  }
  return undefined;
}
