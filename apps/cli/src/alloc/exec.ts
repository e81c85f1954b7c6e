import type { WebSocket } from 'ws';
import { route, type Api } from '../remote/api.js';
import { ByteWriter } from '../terminal/bytes.js';
import { findAnyAlloc, taskOf, type ChoiceFlags } from './find.js';

/** Under the idle timeouts of common proxies. */
const HEARTBEAT_MS = 10_000;
const CONNECT_TIMEOUT_MS = 60_000;
/** In raw mode Ctrl-C goes to the command, so this is the way out of one that hangs: Enter, `~`, `.`, as in ssh. */
const LEAVING_KEYS = '\r~.';

interface ExecFlags extends ChoiceFlags {
  readonly stdin?: boolean;
  readonly tty?: boolean;
}

interface Frame {
  readonly stdout?: { readonly data?: string };
  readonly stderr?: { readonly data?: string };
  readonly exited?: boolean;
  readonly result?: { readonly exit_code?: number };
}

function send(socket: WebSocket, frame: object): Promise<unknown> {
  return new Promise((sent) => socket.send(JSON.stringify(frame), sent));
}

async function sendInput(socket: WebSocket, isRaw: boolean): Promise<void> {
  let lastKeys = '\r';
  for await (const bytes of process.stdin as AsyncIterable<Buffer>) {
    lastKeys = (lastKeys + bytes.toString('latin1')).slice(-LEAVING_KEYS.length);
    if (isRaw && lastKeys === LEAVING_KEYS) throw new Error('Left the command, which is killed.');
    await send(socket, { stdin: { data: bytes.toString('base64') } });
  }
}

/** Resolves to the command's exit code. */
function converse(
  api: Api,
  socket: WebSocket,
  path: string,
  { stdin, tty }: Required<Pick<ExecFlags, 'stdin' | 'tty'>>,
): Promise<number> {
  const writers = { stdout: new ByteWriter(process.stdout, tty), stderr: new ByteWriter(process.stderr, tty) };
  const sendSize = (): void =>
    void send(socket, { tty_size: { height: process.stdout.rows, width: process.stdout.columns } });
  const begin = async (): Promise<void> => {
    setInterval(() => void send(socket, {}), HEARTBEAT_MS).unref();
    if (tty) {
      sendSize();
      process.stdout.on('resize', sendSize);
      if (stdin) process.stdin.setRawMode(true);
    }
    if (stdin) await sendInput(socket, tty);
    await send(socket, { stdin: { close: true } });
  };
  const receive = async (data: Buffer): Promise<Frame> => {
    const frame = api.remote.parse(data.toString(), path) as Frame;
    socket.pause();
    for (const name of ['stdout', 'stderr'] as const) {
      if (frame[name]?.data) await writers[name].write(Buffer.from(frame[name].data, 'base64'));
      if (frame.exited) writers[name].end();
    }
    socket.resume();
    return frame;
  };
  return new Promise((resolve, reject) => {
    let received: Promise<unknown> = Promise.resolve();
    const inTurn = (step: () => unknown): void => void (received = received.then(step).catch(reject));
    socket
      .on('unexpected-response', (_request, answer) => void api.remote.refusal(answer, path).then(reject, reject))
      .on('error', (error) => reject(api.remote.unreachable(error)))
      .on('open', () => void begin().catch(reject))
      .on('message', (data: Buffer) =>
        inTurn(() => receive(data).then(({ exited, result }) => exited && resolve(result?.exit_code ?? 0))),
      )
      .on('close', (_code, reason) =>
        inTurn(() => reject(new Error(reason.toString() || 'The connection closed before the command ended.'))),
      );
  });
}

export async function execInAlloc(api: Api, flags: ExecFlags, text: string, command: string[]): Promise<number> {
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;
  if (flags.tty && !hasTerminal) throw new Error('--tty needs a terminal as standard input and output.');
  const { stdin = true } = flags;
  const tty = flags.tty ?? Boolean(hasTerminal && stdin);
  const [alloc, ws] = await Promise.all([findAnyAlloc(api, text, flags), import('ws')]);
  const path = route`client/allocation/${alloc.ID}/exec`;
  const query = { namespace: alloc.Namespace, task: taskOf(alloc, flags.task), command: JSON.stringify(command), tty };
  const [url, options] = api.remote.socketTo(path, query);
  const socket = new ws.WebSocket(url, { ...options, handshakeTimeout: CONNECT_TIMEOUT_MS });
  try {
    return await converse(api, socket, path, { stdin, tty });
  } finally {
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
    socket.terminate();
  }
}
