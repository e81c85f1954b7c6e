import type { ExecRequest, TaskRun } from '../drivers/index.js';

/** The rest is read and dropped, so that the script never blocks on it. */
const MAX_OUTPUT_BYTES = 4096;

export interface ScriptResult {
  readonly status: number;
  /** The start of both its outputs. */
  readonly output: string;
}

/** Runs a command inside a task, with no input. Rejects if it cannot start, or is aborted. */
export async function runScript(run: TaskRun, request: ExecRequest): Promise<ScriptResult> {
  const { stdin, stdout, stderr, exited } = await run.exec(request);
  let output = Buffer.alloc(0);
  const keep = (chunk: Buffer): void => {
    if (output.length < MAX_OUTPUT_BYTES) output = Buffer.concat([output, chunk]).subarray(0, MAX_OUTPUT_BYTES);
  };
  for (const stream of [stdout, stderr]) stream.on('data', keep).on('error', () => undefined);
  stdin.on('error', () => undefined).end();
  const status = await exited;
  return { status, output: output.toString() };
}
