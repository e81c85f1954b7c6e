import { createReadStream } from 'node:fs';
import { pipeline as pipe, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { openPromise } from 'yauzl';
import type { ArchiveFormat, Compression } from '#libs/domain';
import type { TreeWriter } from '../disk/tree-writer.js';
import { outputOf } from './program.js';

/** Run as programs, so that a bomb can fill neither the agent's memory nor its one thread. */
const DECOMPRESSORS = { bz2: 'bzip2', xz: 'xz', zst: 'zstd' } as const;
/** As Linux allows. */
const MAX_LINK_BYTES = 4096;
const [KIND_BITS, LINK_KIND] = [0o170000, 0o120000];

function decompressed(path: string, compression: Compression | null, abort: AbortSignal): Readable {
  if (compression === null) return createReadStream(path, { signal: abort });
  if (compression === 'gz') return pipe(createReadStream(path, { signal: abort }), createGunzip(), () => undefined);
  return Readable.from(outputOf(DECOMPRESSORS[compression], ['-dc', '--', path], { abort }), { objectMode: false });
}

async function unpackTar(stream: Readable, tree: TreeWriter): Promise<void> {
  // The oldest tar format has no mark to be known by. The library's types lack this option.
  const options: object = { allowUnknownFormat: true };
  const entries = extract(options);
  stream.on('error', (error) => entries.destroy(error)).pipe(entries);
  try {
    for await (const entry of entries) {
      const { name, type, mode, mtime, linkname } = entry.header;
      const traits = { mode, modifiedMs: mtime?.getTime() };
      if (type === 'file' || type === 'contiguous-file')
        await tree.file(name, traits, entry as AsyncIterable<Uint8Array>);
      else if (type === 'directory') await tree.directory(name, traits);
      else if (type === 'symlink') await tree.symbolicLink(name, linkname ?? '', traits);
      else if (type === 'link') await tree.hardLink(name, linkname ?? '');
      else throw new Error(`the entry ${JSON.stringify(name)} is not a plain file, a directory or a link`);
      entry.resume();
    }
  } finally {
    stream.destroy();
  }
}

async function unpackZip(path: string, tree: TreeWriter): Promise<void> {
  const zip = await openPromise(path);
  for await (const entry of zip.eachEntry()) {
    const { fileName: name } = entry;
    const unixMode = entry.externalFileAttributes >>> 16;
    const traits = {
      mode: unixMode & 0o777 || (name.endsWith('/') ? 0o755 : 0o644),
      modifiedMs: entry.getLastModDate().getTime(),
    };
    if (name.endsWith('/')) await tree.directory(name, traits);
    else if ((unixMode & KIND_BITS) !== LINK_KIND)
      await tree.file(name, traits, await zip.openReadStreamPromise(entry));
    else if (entry.uncompressedSize > MAX_LINK_BYTES) throw new Error(`the link ${JSON.stringify(name)} is too long`);
    else await tree.symbolicLink(name, await text(await zip.openReadStreamPromise(entry)), traits);
  }
}

/** A single compressed file becomes `fileName`. */
export async function unpack(
  path: string,
  { container, compression }: ArchiveFormat,
  into: { tree: TreeWriter; fileName: string; abort: AbortSignal },
): Promise<void> {
  const { tree, fileName, abort } = into;
  // Opened only once it is read, so that an early error has a listener.
  async function* content(): AsyncIterable<Buffer> {
    yield* decompressed(path, compression, abort);
  }
  if (container === 'zip') await unpackZip(path, tree);
  else if (container === 'tar') await unpackTar(decompressed(path, compression, abort), tree);
  else await tree.file(fileName, { mode: 0o644 }, content());
  await tree.finish();
}
