import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';

/** The largest source that the parser takes, saved as UTF-16. */
const MAX_FILE_BYTES = 2 * 2 * 1024 * 1024;

function tooLarge(name: string): Error {
  return new Error(`${name} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
}

/** Reads to the limit and no further, since a path may be a pipe or a device without an end. */
export function readLimited(path: string): Buffer {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  let size = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let read = 1; read > 0 && size < buffer.length; size += read) {
      read = readSync(descriptor, buffer, size, buffer.length - size, null);
    }
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${resolve(path)}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (size > MAX_FILE_BYTES) throw tooLarge(path);
  return Buffer.from(buffer.subarray(0, size));
}

async function readStandardInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_FILE_BYTES) throw tooLarge('The standard input');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file, or standard input for `-`. */
export async function readInput(path: string): Promise<Buffer> {
  return path === '-' ? readStandardInput() : readLimited(path);
}

export async function readText(path: string): Promise<string> {
  const bytes = await readInput(path);
  if (!isUtf8(bytes)) throw new Error(`${path === '-' ? 'The standard input' : path} is not text in UTF-8.`);
  return bytes.toString();
}
