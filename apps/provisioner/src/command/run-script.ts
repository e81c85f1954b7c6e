import { spawn } from 'node:child_process';
import { inheritedEnvironment } from '../provider.js';

/** Over twice what the ids of the largest fleet take. A listing has to fit in one record of the log. */
export const MAX_OUTPUT_BYTES = 400_000;
/** The end of standard error, which is where the cause usually is. It fits in a member's reason. */
const MAX_COMPLAINT_CHARS = 800;
/** After a failure, something that the script left running may hold its standard error open. */
const LAST_WORDS_MS = 1_000;

export interface ScriptRun {
  readonly script: string;
  readonly input?: string;
  readonly variables?: Readonly<Record<string, string>>;
  /** Otherwise standard output is thrown away. */
  readonly wantsOutput?: boolean;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** A script that outlived a killed provisioner would have no time-out. This ends its group when our pipe closes. */
function endWithUs(group: number): () => void {
  const args = ['-c', 'read -r line; kill -s KILL -- "-$0"', String(group)];
  const watchdog = spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  watchdog.on('error', () => undefined); // The script is still good without it.
  return () => void watchdog.kill('SIGKILL');
}

function killGroup(group: number): void {
  try {
    process.kill(-group, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** Runs a script, with no shell, in a process group of its own. Rejects with the end of its standard error. */
export function runScript({ script, input, variables, wantsOutput, timeoutMs, signal }: ScriptRun): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = spawn(script, [], { env: { ...inheritedEnvironment(), ...variables }, detached: true });
    child.on('error', ({ message }) => reject(new Error(`cannot run ${script}: ${message}`)));
    const { pid } = child;
    if (pid === undefined) return;

    const dismissWatchdog = endWithUs(pid);
    const output: Buffer[] = [];
    let [outputBytes, complaint] = [0, ''];
    const finish = (fault?: string): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      dismissWatchdog();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      child.removeAllListeners('exit').removeAllListeners('close');
      if (fault) reject(new Error([`the script ${fault}`, complaint.trim()].filter(Boolean).join(': ')));
      else resolve(Buffer.concat(output).toString());
    };
    const cutShort = (why: string): void => {
      killGroup(pid);
      finish(why);
    };
    const abort = (): void => cutShort('was stopped along with the provisioner');
    let timer = setTimeout(() => cutShort(`did not finish within ${timeoutMs / 1000} s`), timeoutMs);
    signal.addEventListener('abort', abort);

    child.stdin.on('error', () => undefined).end(input); // It need not read its input.
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text.replaceAll('\0', '')).slice(-MAX_COMPLAINT_CHARS);
    });
    child.stdout.on('data', (chunk: Buffer) => {
      if (!wantsOutput) return;
      output.push(chunk);
      if ((outputBytes += chunk.length) > MAX_OUTPUT_BYTES) cutShort(`printed more than ${MAX_OUTPUT_BYTES} bytes`);
    });
    child.once('exit', (code, killer) => {
      if (code === 0 && !wantsOutput) return finish();
      if (code === 0) return void child.once('close', () => finish());
      const fault = killer ? `was killed by ${killer}` : `exited with code ${code}`;
      clearTimeout(timer);
      timer = setTimeout(() => finish(fault), LAST_WORDS_MS);
      child.once('close', () => finish(fault));
    });
  });
}
