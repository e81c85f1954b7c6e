// Builds the programs that use Nomad's SDKs, in the cache. Call these after the build.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheDirectory, findOnPath, runProgram } from '../../dist/apps/cli/src/dev/programs.js';
import { createWhole } from '../../dist/apps/cli/src/dev/staging.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** A place that is named for its sources, so that a change to them builds it anew. */
function cacheFor(name, sources) {
  const digest = createHash('sha256');
  for (const source of sources) digest.update(readFileSync(here(source)));
  return join(cacheDirectory(), `${name}-${digest.digest('hex').slice(0, 12)}`);
}

/** The machine's Go if `go.mod` accepts it, and otherwise conda-forge's. */
async function findGo(scratch) {
  const [, wanted] = /^go (\d+\.\d+)/m.exec(readFileSync(here('go/go.mod'), 'utf8'));
  const own = findOnPath('go');
  const version = own ? await runProgram({ command: own, args: ['env', 'GOVERSION'] }) : '';
  if (version.localeCompare(`go${wanted}`, 'en', { numeric: true }) >= 0) return own;
  const micromamba = findOnPath('micromamba');
  if (!micromamba) throw new Error(`Install Go ${wanted} or later, or micromamba, with which the tests fetch it.`);
  const [prefix, source] = [join(scratch, 'go'), ['--override-channels', '--channel', 'conda-forge']];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...source, `go-nocgo>=${wanted}`];
  await runProgram({ command: micromamba, args });
  return join(prefix, 'bin', 'go');
}

export async function goProgram() {
  const program = cacheFor('go-sdk', ['go/main.go', 'go/go.mod', 'go/go.sum']);
  await createWhole(program, async (staged, scratch) => {
    const args = ['build', '-buildvcs=false', '-o', staged, '.'];
    const env = { ...process.env, CGO_ENABLED: '0' };
    await runProgram({ command: await findGo(scratch), args, cwd: here('go'), env });
  });
  return program;
}

/** The interpreter of a virtual environment that has python-nomad. */
export async function pythonProgram() {
  const environment = cacheFor('python-sdk', ['python/requirements.txt']);
  await createWhole(environment, async (staged) => {
    const python = findOnPath('python3');
    if (!python) throw new Error('Install python3, with its venv module.');
    await runProgram({ command: python, args: ['-m', 'venv', staged] });
    const args = ['-m', 'pip', 'install', '--quiet', '--requirement', here('python/requirements.txt')];
    await runProgram({ command: join(staged, 'bin', 'python'), args });
  });
  return join(environment, 'bin', 'python');
}
