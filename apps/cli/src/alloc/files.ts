import { route, type Api } from '../remote/api.js';
import type { Query } from '../remote/remote.js';
import { ByteWriter, printBytes } from '../terminal/bytes.js';
import { table } from '../terminal/layout.js';
import { show, wantsJson, warn } from '../terminal/output.js';
import { cyan, type Text } from '../terminal/text.js';
import { size, timestamp } from '../terminal/words.js';
import { findAnyAlloc, taskOf, type ChoiceFlags } from './find.js';

const USUAL_LINES = 10;
const GUESSED_LINE_BYTES = 1024;
/** How far back the last lines are looked for. */
const MAX_TAIL_BYTES = 64 * 2 ** 20;
const NEWLINE = 0x0a;

interface ReadFlags extends ChoiceFlags {
  readonly follow?: boolean;
  readonly tail?: boolean;
  readonly lines?: number;
  readonly bytes?: number;
  readonly raw?: boolean;
}

interface FileInfo {
  readonly Name: string;
  readonly IsDir: boolean;
  readonly Size: number;
  readonly FileMode: string;
  readonly ModTime: string;
}

/** A file or a log, from where the query says. */
type Reader = (query: Query) => AsyncIterable<Buffer>;

/** In frames, since their heartbeats keep the connection of a quiet log open. */
async function* streamed(api: Api, path: string, query: Query): AsyncGenerator<Buffer> {
  for await (const { Data, FileEvent } of api.frames<{ Data?: string; FileEvent?: string }>(path, query)) {
    if (FileEvent) warn(`drover: ${FileEvent}`);
    if (Data) yield Buffer.from(Data, 'base64');
  }
  if (query.follow) throw new Error('It cannot be followed further: it is gone, or the API has stopped.');
}

/** The size of the last `count` lines. Undefined if they may begin before these bytes. */
function tailSize(bytes: Buffer, count: number): number | undefined {
  let end = bytes.length - 1; // The last line's own end does not count.
  for (let found = 0; found < count; found++) {
    end = end > 0 ? bytes.lastIndexOf(NEWLINE, end - 1) : -1;
    if (end < 0) return undefined;
  }
  return bytes.length - end - 1;
}

async function lastLines(read: Reader, count: number): Promise<Buffer> {
  for (let offset = Math.max(count, 1) * GUESSED_LINE_BYTES; ; offset *= 8) {
    const chunks: Buffer[] = [];
    for await (const chunk of read({ origin: 'end', offset: Math.min(offset, MAX_TAIL_BYTES), follow: false }))
      chunks.push(chunk);
    const bytes = Buffer.concat(chunks);
    const wanted = tailSize(bytes, count);
    if (wanted !== undefined) return bytes.subarray(bytes.length - wanted);
    if (bytes.length < Math.min(offset, MAX_TAIL_BYTES)) return bytes;
    if (offset >= MAX_TAIL_BYTES)
      throw new Error(`The last ${count} lines take more than ${size(MAX_TAIL_BYTES)}. Use --bytes.`);
  }
}

async function* contentOf(read: Reader, { follow = false, tail, lines, bytes }: ReadFlags): AsyncGenerator<Buffer> {
  const count = lines ?? (tail ? USUAL_LINES : undefined);
  if (bytes !== undefined) return yield* read({ origin: 'end', offset: bytes, follow });
  if (count === undefined) return yield* read({ origin: 'start', offset: 0, follow });
  const last = await lastLines(read, count);
  // One stream brings the tail again and what follows it, so that nothing between the two is lost.
  yield* follow ? read({ origin: 'end', offset: last.length, follow }) : [last];
}

export async function printLogs(
  api: Api,
  flags: ReadFlags & { stdout?: boolean; stderr?: boolean },
  text: string,
  name = flags.task,
): Promise<void> {
  const alloc = await findAnyAlloc(api, text, { ...flags, task: name });
  const task = taskOf(alloc, name);
  const copy = async (type: 'stdout' | 'stderr', to: NodeJS.WriteStream): Promise<void> => {
    const read: Reader = (query) => streamed(api, route`client/fs/logs/${alloc.ID}`, { task, type, ...query });
    const writer = new ByteWriter(to, flags.raw);
    for await (const bytes of contentOf(read, flags)) await writer.write(bytes);
    writer.end();
  };
  if (Boolean(flags.stdout) !== Boolean(flags.stderr)) return copy(flags.stderr ? 'stderr' : 'stdout', process.stdout);
  const output = copy('stdout', process.stdout);
  if (!flags.follow) await output;
  await Promise.all([output, copy('stderr', process.stderr)]);
}

function fileTable(files: readonly FileInfo[]): Text[] {
  return table(
    files,
    {
      Mode: ({ FileMode }) => FileMode,
      Size: ({ Size, IsDir }) => (IsDir ? '' : size(Size)),
      Modified: ({ ModTime }) => timestamp(ModTime),
      Name: ({ Name, IsDir }) => (IsDir ? cyan(`${Name}/`) : Name),
    },
    'The directory is empty.',
  );
}

export async function printFile(
  api: Api,
  flags: ReadFlags & { readonly stat?: boolean },
  text: string,
  path = '/',
): Promise<void> {
  const { ID } = await findAnyAlloc(api, text, flags);
  const file = await api.get<FileInfo>(route`client/fs/stat/${ID}`, { path });
  if (flags.stat) return show(file, () => fileTable([file]));
  if (file.IsDir) return show(await api.list<FileInfo>(route`client/fs/ls/${ID}`, { path }), fileTable);
  if (wantsJson()) throw new Error('--json is for a directory, or --stat.');
  const read: Reader = (query) =>
    query.origin === 'start' && !query.follow
      ? api.bytes(route`client/fs/cat/${ID}`, { query: { path } })
      : streamed(api, route`client/fs/stream/${ID}`, { path, ...query });
  await printBytes(contentOf(read, flags), flags.raw);
}
