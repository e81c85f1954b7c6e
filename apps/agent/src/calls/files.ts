// What users may see of an allocation's directory: `alloc` and the tasks' directories, less their secrets.
import type { Stats } from 'node:fs';
import { lstat, opendir } from 'node:fs/promises';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOG_WAIT_MS, MAX_FILE_CHUNK_BYTES, refuseCall } from '#libs/client';
import type { CallOf, CallRefusal, FileEntry, FileStart, Outcome } from '#libs/client';
import { codeOf, messageOf } from '#libs/errors';
import type { HeldDirectory } from '../disk/held-directory.js';
import { atPlace, openRegular, OutsideError, type Place } from '../disk/inside.js';

/** Each page reads all the names, and the API holds the whole list. */
const MAX_LISTED_NAMES = 50_000;
/** They fit an agent's message even if every byte of every name must be escaped. */
const PAGE_NAMES = 1000;
const FOLLOW_POLL_MS = 100;

type FileCall = CallOf<'statFile' | 'listFiles' | 'readFile'>;

export interface AllocationFiles {
  readonly directory: string;
  readonly tasks: readonly string[];
}

const isShown = ({ tasks }: AllocationFiles, top: string): boolean => top === 'alloc' || tasks.includes(top);

function refusePath(files: AllocationFiles, path: string): CallRefusal | null {
  const [top = '.', below = ''] = path.split('/');
  if (top === '.' || top === '..') return null; // The walk refuses a path that leaves.
  if (!isShown(files, top)) return refuseCall('not-found', 'no such file or directory');
  // Some file systems ignore case.
  const isSecret = top !== 'alloc' && below.toLowerCase() === 'secrets';
  return isSecret ? refuseCall('forbidden', "a task's secrets cannot be read") : null;
}

function entryOf(name: string, { mode, size, mtimeMs }: Stats): FileEntry {
  return { name, mode, size, modifiedMs: mtimeMs };
}

async function list(directory: HeldDirectory, after: string, shows: (name: string) => boolean): Promise<Outcome> {
  const names: string[] = [];
  let count = 0;
  for await (const { name } of await opendir(directory.path, { bufferSize: PAGE_NAMES })) {
    if (++count > MAX_LISTED_NAMES) return refuseCall('invalid', `it has more than ${MAX_LISTED_NAMES} entries`);
    if (name > after && shows(name)) names.push(name);
  }
  const page = names.sort().slice(0, PAGE_NAMES);
  const entries = await Promise.all(
    // A task may have deleted it meanwhile.
    page.map((name) =>
      lstat(directory.entry(name)).then(
        (stats) => [entryOf(name, stats)],
        () => [],
      ),
    ),
  );
  return { kind: 'entries', entries: entries.flat(), next: names.length > PAGE_NAMES ? (page.at(-1) ?? null) : null };
}

function locate(from: FileStart, identity: string, size: number): { offset: number; rewound: boolean } {
  if ('origin' in from) {
    const distance = Math.min(from.offset, size);
    return { offset: from.origin === 'start' ? distance : size - distance, rewound: false };
  }
  const rewound = from.identity !== identity || from.offset > size;
  return { offset: rewound ? 0 : from.offset, rewound };
}

async function read(at: string, from: FileStart): Promise<Outcome> {
  const { handle, stats } = await openRegular(at);
  try {
    const [identity, size] = [`${stats.dev}:${stats.ino}`, stats.size];
    const { offset, rewound } = locate(from, identity, size);
    const length = Math.min(size - offset, MAX_FILE_CHUNK_BYTES);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, offset);
    const next = { identity, offset: offset + bytesRead };
    return { kind: 'file', data: buffer.toString('base64', 0, bytesRead), next, size, rewound };
  } finally {
    await handle.close();
  }
}

async function answerAt(files: AllocationFiles, call: FileCall, place: Place): Promise<Outcome> {
  const stats = await lstat(place.at);
  switch (call.method) {
    case 'statFile':
      return { kind: 'entry', entry: entryOf(posix.basename(posix.resolve('/', call.path)) || '/', stats) };
    case 'listFiles': {
      if (!stats.isDirectory()) return refuseCall('invalid', 'it is not a directory');
      const shows = (name: string): boolean => place.realPath !== '.' || isShown(files, name);
      return (await place.directory.enter(place.name)).use((directory) => list(directory, call.after, shows));
    }
    case 'readFile':
      if (stats.isFile()) return read(place.at, call.from);
      return refuseCall('invalid', stats.isDirectory() ? 'it is a directory' : 'it is not a regular file');
  }
}

function explain(error: unknown): CallRefusal {
  const code = codeOf(error);
  if (error instanceof OutsideError) return refuseCall('forbidden', "it escapes the allocation's directory");
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(code)) return refuseCall('not-found', 'no such file or directory');
  if (['EACCES', 'EPERM'].includes(code)) return refuseCall('forbidden', 'the agent has no permission to read it');
  return refuseCall(code === '' ? 'invalid' : 'internal', messageOf(error));
}

async function look(files: AllocationFiles, call: FileCall): Promise<Outcome> {
  if (call.path.includes('\0')) return refuseCall('invalid', 'it holds a NUL character');
  // Both as it was asked for, so that a secret's name cannot be probed, and where its links lead.
  const answer = async (place: Place): Promise<Outcome> =>
    refusePath(files, place.realPath) ?? answerAt(files, call, place);
  return (
    refusePath(files, posix.join('.', call.path)) ?? atPlace(files.directory, call.path, {}, answer).catch(explain)
  );
}

/** A read that may `wait` gives a file at its end a moment to grow. */
export async function answerFileCall(files: AllocationFiles, call: FileCall): Promise<Outcome> {
  const waits = call.method === 'readFile' && call.wait;
  for (let waitedMs = 0; ; waitedMs += FOLLOW_POLL_MS) {
    const outcome = await look(files, call);
    if (outcome.kind === 'refused') {
      return { ...outcome, message: `Cannot read ${JSON.stringify(call.path)}: ${outcome.message}` };
    }
    const isQuiet = outcome.kind === 'file' && outcome.data === '' && !outcome.rewound;
    if (!waits || !isQuiet || waitedMs >= LOG_WAIT_MS) return outcome;
    await sleep(FOLLOW_POLL_MS);
  }
}
