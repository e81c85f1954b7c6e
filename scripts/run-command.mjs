import { spawn } from 'node:child_process';
import { root } from './checkout.mjs';

/** Runs a command in the checkout and returns its exit code. A signal is passed on, and we live to tidy up. */
export function runCommand(command, args, variables = {}) {
  return new Promise((resolve) => {
    const child = spawn(command, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...variables } });
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
    child.once('error', (error) => {
      console.error(`Cannot run ${command}: ${error.message}`);
      resolve(1);
    });
    child.once('exit', (code) => resolve(code ?? 1));
  });
}

export function runJest(args, variables) {
  const node = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
  return runCommand(process.execPath, [...node, 'node_modules/jest/bin/jest.js', ...args], variables);
}
