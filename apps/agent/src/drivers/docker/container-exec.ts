import { once } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { sendSignal } from '../../process/task-process.js';
import type { ExecRequest, Execution, TerminalSize } from '../driver.js';
import { createdSchema, isLocalPid } from './containers.js';
import { unless, type Engine } from './engine.js';
import { frameSplitter, type Splitter } from './frames.js';

/** The engine may note the exit a moment after it has closed the output. */
const EXIT_POLL_MS = 20;
/** It also notes the pid only after the process has begun. */
const PID_POLL = { everyMs: 100, tries: 300 };

const stateSchema = z.object({ Running: z.boolean(), ExitCode: z.number().nullable(), Pid: z.number() });

export async function execInContainer(engine: Engine, containerId: string, request: ExecRequest): Promise<Execution> {
  const { command, terminal, abort } = request;
  abort.throwIfAborted();
  const Tty = terminal !== undefined;
  const body = { Cmd: command, Tty, AttachStdin: true, AttachStdout: true, AttachStderr: true };
  const { Id } = await engine.json(createdSchema, 'POST', `/containers/${containerId}/exec`, { body });
  const socket = await engine.hijack(`/exec/${Id}/start`, { Tty });
  socket.on('error', () => undefined); // Reading it throws the same.
  const state = (): Promise<z.infer<typeof stateSchema>> => engine.json(stateSchema, 'GET', `/exec/${Id}/json`);

  const outputs = { stdout: new PassThrough(), stderr: new PassThrough() };
  const stdin = new Writable({
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, () => done()),
    final: (done) => {
      socket.end();
      done();
    },
  });

  // The engine has no call to end it, but a local process can be signalled.
  const kill = async (): Promise<void> => {
    socket.destroy();
    for (let tries = 0; tries < PID_POLL.tries; tries++) {
      const { ExitCode, Pid } = await state();
      if (ExitCode !== null) return;
      if (Pid > 0) {
        if (isLocalPid(Pid, containerId)) for (const target of [-Pid, Pid]) sendSignal(target, 'SIGKILL');
        return;
      }
      await sleep(PID_POLL.everyMs, undefined, { ref: false });
    }
  };
  const onAbort = (): void => void kill().catch(() => undefined);
  if (abort.aborted) onAbort();
  abort.addEventListener('abort', onAbort);

  const finish = async (): Promise<number> => {
    const split: Splitter = Tty ? (data) => [{ stream: 'stdout', data }] : frameSplitter();
    for await (const chunk of socket) {
      for (const { stream, data } of split(chunk)) {
        if (!outputs[stream].write(data)) await once(outputs[stream], 'drain', { signal: abort });
      }
    }
    for (; ; await sleep(EXIT_POLL_MS, undefined, { signal: abort })) {
      abort.throwIfAborted();
      const { Running, ExitCode } = await state();
      if (!Running && ExitCode !== null) return ExitCode;
    }
  };
  const exited = finish().finally(() => {
    abort.removeEventListener('abort', onAbort);
    for (const output of Object.values(outputs)) output.end();
  });
  exited.catch(() => undefined); // A caller that aborts need not wait.

  const resize = async ({ rows, columns }: TerminalSize): Promise<void> => {
    const query = { h: String(rows), w: String(columns) };
    // It may have ended already.
    if (Tty) await engine.run('POST', `/exec/${Id}/resize`, { query }).catch(unless(400, 404, 409, 500));
  };
  if (terminal) await resize(terminal);
  return { stdin, ...outputs, exited, resize };
}
