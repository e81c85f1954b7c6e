// The system's own programs, found without regard to any PATH that a job or a user has set.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';

const TOOL_DIRECTORIES = ['/usr/sbin', '/usr/bin', '/sbin', '/bin'];
export const TOOL_PATH = TOOL_DIRECTORIES.join(':');
/** Each of these does its work in milliseconds, unless it waits for a lock. */
const TOOL_TIMEOUT_MS = 60_000;
/** Room for the firewall rules of a busy host. */
const MAX_TOOL_OUTPUT_BYTES = 64 * 1024 * 1024;

export function toolPath(name: string): string {
  const path = TOOL_DIRECTORIES.map((directory) => `${directory}/${name}`).find(existsSync);
  if (!path) throw new Error(`the program ${name} is not installed on this node`);
  return path;
}

/** Resolves to its output, or throws what it complained of. */
export function runTool(name: string, args: readonly string[], input?: string): Promise<string> {
  const options = { env: { PATH: TOOL_PATH, LC_ALL: 'C' }, timeout: TOOL_TIMEOUT_MS, maxBuffer: MAX_TOOL_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const child = execFile(toolPath(name), args, options, (error, stdout, stderr) =>
      error ? reject(new Error(`${name} failed: ${stderr.trim() || error.message}`)) : resolve(stdout),
    );
    child.stdin?.on('error', () => undefined).end(input);
  });
}
