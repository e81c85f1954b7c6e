// Finds or fetches the real programs that tests run. Call these after the build.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './checkout.mjs';

const fromDev = (module) => import(`../dist/apps/cli/src/dev/${module}.js`);
const sdks = () => import('../test/sdk/programs.mjs');

async function kafka() {
  const { findKafka } = await fromDev('kafka-programs');
  await findKafka({ say: console.error });
}

async function postgres() {
  const { findPostgres } = await fromDev('postgres-programs');
  const { cacheDirectory, findOnPath, isExecutable, runProgram } = await fromDev('programs');
  try {
    findPostgres();
  } catch (notFound) {
    const prefix = join(cacheDirectory(), 'postgresql');
    const micromamba = findOnPath('micromamba');
    if (process.env.DROVER_POSTGRES_BIN) throw notFound;
    if (!isExecutable(join(prefix, 'bin', 'postgres'))) {
      if (!micromamba) throw notFound;
      console.error(`Fetching Postgres from conda-forge into ${prefix}`);
      const source = ['--override-channels', '--channel', 'conda-forge', 'postgresql'];
      await runProgram({ command: micromamba, args: ['create', '--yes', '--quiet', '--prefix', prefix, ...source] });
    }
    process.env.DROVER_POSTGRES_BIN = join(prefix, 'bin');
  }
}

async function nomad() {
  // The build leaves test support out, so this one file is compiled here.
  const { transformFile } = await import('@swc/core');
  const { code } = await transformFile(join(root, 'test/support/nomad.ts'), { jsc: { target: 'es2022' } });
  mkdirSync(join(root, 'dist/test/support'), { recursive: true });
  writeFileSync(join(root, 'dist/test/support/nomad.js'), code);
  const { findNomad } = await import('../dist/test/support/nomad.js');
  process.env.DROVER_TEST_NOMAD = await findNomad();
}

async function installed(program) {
  const { findOnPath } = await fromDev('programs');
  if (!findOnPath(program)) throw new Error(`Install ${program}.`);
}

/** For the tests that start a Docker engine, and make namespaces and cgroups. */
async function asRoot() {
  const { findOnPath } = await fromDev('programs');
  if (process.platform === 'linux' && process.getuid() === 0 && ['apt-get', 'iptables', 'ip'].every(findOnPath)) return;
  throw new Error('Run as root on Debian, with iptables and iproute2 installed.');
}

export const getProgram = {
  kafka,
  postgres,
  nomad,
  kcat: () => installed('kcat'),
  chromium: () => installed('chromium'),
  root: asRoot,
  go: async () => (await sdks()).goProgram(),
  python: async () => (await sdks()).pythonProgram(),
};
