import { readFileSync } from 'node:fs';
import type { Usage } from '../drivers/driver.js';
import { runTool } from '../drivers/tools.js';

/** /proc counts in hundredths of a second on every architecture that Node runs on. */
const TICK_MS = 10;
const KIB = 1024;

/** Its times include those of the children that it has waited for. */
function fromProc(pid: number): Usage[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields.slice(11, 15).map(Number);
    const residentKiB = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? 0);
    const [cpuUserMs, cpuSystemMs] = [(user + childUser) * TICK_MS, (system + childSystem) * TICK_MS];
    return [{ memoryBytes: residentKiB * KIB, cpuUserMs, cpuSystemMs }];
  } catch {
    return []; // It has just ended.
  }
}

/** `ps` gives one time for both modes, as `minutes:seconds`. */
async function fromPs(pids: readonly number[]): Promise<Usage[]> {
  const output = await runTool('ps', ['-o', 'rss=', '-o', 'time=', '-p', pids.join(',')]).catch(() => '');
  return [...output.matchAll(/(\d+) +([\d:.]+)$/gm)].map(([, residentKiB, time = '']) => ({
    memoryBytes: Number(residentKiB) * KIB,
    cpuUserMs: time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000,
    cpuSystemMs: 0,
  }));
}

export async function usageOf(pids: readonly number[]): Promise<Usage> {
  const each = process.platform === 'linux' ? pids.flatMap(fromProc) : await fromPs(pids);
  const total = (key: keyof Usage): number => each.reduce((sum, usage) => sum + usage[key], 0);
  return { memoryBytes: total('memoryBytes'), cpuUserMs: total('cpuUserMs'), cpuSystemMs: total('cpuSystemMs') };
}
