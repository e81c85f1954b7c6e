import { spawn } from 'node:child_process';
import { codeOf } from '#libs/errors';

/** The end of what a program complains of, which is where the cause is. */
const MAX_COMPLAINT_CHARACTERS = 4096;

interface Invocation {
  readonly abort: AbortSignal;
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** Yields a program's output, and throws if it fails. It and its children end on abort, or when the reader leaves. */
export async function* outputOf(
  program: string,
  args: readonly string[],
  { abort, ...place }: Invocation,
): AsyncIterable<Buffer> {
  abort.throwIfAborted();
  const child = spawn(program, args, { ...place, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let complaint = '';
  child.stderr.on('data', (chunk) => (complaint = `${complaint}${String(chunk)}`.slice(-MAX_COMPLAINT_CHARACTERS)));
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', (error) =>
      resolve(codeOf(error) === 'ENOENT' ? new Error(`this node has no ${program} program: install it`) : error),
    );
    child.on('close', (code) => resolve(code === 0 ? undefined : new Error(`${program} failed: ${complaint.trim()}`)));
  });
  const kill = (): void => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  };
  abort.addEventListener('abort', kill);
  try {
    yield* child.stdout;
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    abort.removeEventListener('abort', kill);
    kill();
  }
}
