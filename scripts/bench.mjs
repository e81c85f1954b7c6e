import { join } from 'node:path';
import { installAndBuildIfNeeded, root } from './checkout.mjs';
import { runCommand } from './run-command.mjs';
import { getProgram } from './test-programs.mjs';

const args = process.argv.slice(2);
installAndBuildIfNeeded();
await getProgram.postgres();
if (!args.includes('--without-nomad')) await getProgram.nomad();

const targets = args.some((arg) => arg.startsWith('--target')) ? [] : ['kafka', 'embedded'];
const targetFlags = targets.map((name) => `--target=${join(root, 'bench/targets', `${name}.mjs`)}`);
process.exitCode = await runCommand(process.execPath, [join(root, 'bench/compare.mjs'), ...targetFlags, ...args]);
