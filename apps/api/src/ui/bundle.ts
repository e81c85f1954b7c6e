import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { HttpError } from '../http/index.js';

/** Where `apps/web/build.mjs` writes, seen from dist/apps/api/src/ui. */
const DIRECTORY = new URL('../../../web/public/', import.meta.url);

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

export interface BundleFile {
  readonly type: string;
  readonly bytes: Buffer;
  readonly gzipped: Buffer;
}

/** By name. Requests only look files up here, so no path of theirs reaches the disk. */
export type Bundle = ReadonlyMap<string, BundleFile>;

async function fileNamed(name: string): Promise<[string, BundleFile]> {
  const bytes = await readFile(new URL(name, DIRECTORY));
  const type = TYPES[extname(name)] ?? 'text/plain; charset=utf-8';
  return [name, { type, bytes, gzipped: await promisify(gzip)(bytes) }];
}

export async function readBundle(): Promise<Bundle> {
  const names = await readdir(DIRECTORY).catch((): string[] => []);
  if (!names.includes('index.html')) throw new HttpError(503, 'The web UI has not been built: run `npm run build`');
  return new Map(await Promise.all(names.map(fileNamed)));
}
