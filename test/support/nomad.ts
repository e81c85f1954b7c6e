import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { cacheDirectory, findOnPath, runProgram } from '../../apps/cli/src/dev/programs.js';
import { createWhole } from '../../apps/cli/src/dev/staging.js';

const NOMAD_VERSION = '1.11.3';
/** A command that follows a deployment or a drain takes this long only if something is stuck. */
const COMMAND_TIMEOUT_MS = 240_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface NomadResult {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
  /** Both, for matching and for failure messages. */
  readonly output: string;
}

export interface NomadOptions {
  readonly input?: string;
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

// The developer's own NOMAD_ADDR, token or namespace must never reach a test.
function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('NOMAD_'));
  return {
    ...Object.fromEntries(inherited),
    CHECKPOINT_DISABLE: '1',
    NOMAD_CLI_NO_COLOR: '1',
    NOMAD_CLI_SHOW_HINTS: 'false',
  };
}

async function isStockVersion(command: string): Promise<boolean> {
  const output = await runProgram({ command, args: ['version'], env: environment() }).catch(() => '');
  return output.split(/\s+/, 2)[1] === `v${NOMAD_VERSION}`;
}

async function locate(): Promise<string> {
  const chosen = process.env.DROVER_TEST_NOMAD;
  if (chosen) {
    if (await isStockVersion(resolve(chosen))) return resolve(chosen);
    throw new Error(`DROVER_TEST_NOMAD is ${chosen}, which is not the nomad ${NOMAD_VERSION} program.`);
  }
  const onPath = findOnPath('nomad');
  if (onPath && (await isStockVersion(onPath))) return onPath;

  const prefix = join(cacheDirectory(), `nomad-${NOMAD_VERSION}`);
  await createWhole(prefix, async (staged) => {
    const micromamba = findOnPath('micromamba');
    if (!micromamba) {
      throw new Error(
        `nomad ${NOMAD_VERSION} was not found. Put it on the PATH or name it in DROVER_TEST_NOMAD, ` +
          'or install micromamba, with which the tests fetch it from conda-forge.',
      );
    }
    const source = ['--override-channels', '--channel', 'conda-forge', `nomad=${NOMAD_VERSION}`];
    await runProgram({ command: micromamba, args: ['create', '--yes', '--quiet', '--prefix', staged, ...source] });
  });
  return join(prefix, 'bin', 'nomad');
}

let located: Promise<string> | undefined;

/** The path of the stock `nomad` CLI, which is installed into the cache if need be. */
export function findNomad(): Promise<string> {
  return (located ??= locate());
}

/** Runs the stock CLI as a client of `address`. A non-zero exit is a result, not an error. */
export async function runNomad(
  address: string,
  args: readonly string[],
  { input, cwd, env, signal }: NomadOptions = {},
): Promise<NomadResult> {
  if (args[0] === 'agent') throw new Error('The tests use nomad only as a client.');
  const command = await findNomad();
  const limits = { timeout: COMMAND_TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES, killSignal: 'SIGKILL' } as const;
  const options = { ...limits, cwd, signal, env: { ...environment(), ...env, NOMAD_ADDR: address } };
  return new Promise((done, fail) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === 'number') done({ code, stdout, stderr, output: stdout + stderr });
      else fail(new Error(`nomad ${args.join(' ')} did not finish: ${error?.message}\n${stdout}`));
    });
    child.stdin?.on('error', () => undefined).end(input); // It may exit without reading.
  });
}
