// Starting processes, finding their descendants, and making sure that they end. Linux only.
import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, readdirSync } from 'node:fs';

const running = new Set();

// Output goes to `logFile`. `onDeath` is called if the process fails without having been told to end.
export function startProcess(command, args, { env, cwd, logFile, onDeath }) {
  const log = openSync(logFile, 'a');
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', log, log] });
  closeSync(log);
  let wasKilled = false;
  const exited = new Promise((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (code, signal) => resolve(signal ?? code));
  }).then((outcome) => {
    running.delete(handle);
    if (outcome !== 0 && !wasKilled) onDeath(outcome);
    return outcome;
  });
  const handle = {
    pid: child.pid,
    exited,
    async kill() {
      wasKilled = true;
      if (running.has(handle)) withDescendants([child.pid]).forEach(killProcess);
      await exited;
    },
  };
  running.add(handle);
  return handle;
}

export const killAll = () => Promise.all([...running].map((handle) => handle.kill()));
process.on('exit', () => void killAll()); // The signals go out synchronously, so this works however the harness ends.

function killProcess(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

export function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return undefined;
  }
}

// Undefined for a process that has ended.
export function processStat(pid) {
  const text = readProc(pid, 'stat');
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  const [user, system, childUser, childSystem] = fields.slice(11, 15).map(Number);
  return { parent: Number(fields[1]), cpuSeconds: (user + system + childUser + childSystem) / 100 };
}

export function withDescendants(pids) {
  const parents = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => [pid, processStat(pid)?.parent]);
  const family = new Set(pids);
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family];
}
