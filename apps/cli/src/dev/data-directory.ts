import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../service/lifetime.js';

export type Stack = 'embedded' | 'kafka';

/** The layout of dev's data directory. */
export class DataDirectory {
  constructor(readonly path: string) {
    try {
      mkdirSync(path, { recursive: true });
    } catch (error) {
      throw new Error(`Cannot use ${path} as the data directory: ${messageOf(error)}`);
    }
  }

  /** The folder of a stack's log, by which the directory remembers its stack. */
  history(stack: Stack): string {
    return join(this.path, stack === 'kafka' ? 'kafka' : 'topics');
  }

  database(stack: Stack): string {
    return join(this.path, stack === 'kafka' ? 'postgres' : 'pglite');
  }

  logFile(name: string): string {
    return join(this.path, 'logs', `${name}.log`);
  }

  node(name: string): string {
    return join(this.path, 'nodes', name);
  }

  /** Every node that has ever run here. */
  nodeNames(): string[] {
    const nodes = join(this.path, 'nodes');
    return existsSync(nodes) ? readdirSync(nodes).filter((name) => /^node-\d+$/.test(name)) : [];
  }

  /** The other stack would start with an empty history, which the nodes here would refuse. */
  refuseUnlessFor(stack: Stack): void {
    const [other, remedy] = stack === 'kafka' ? (['embedded', 'Leave out'] as const) : (['kafka', 'Add'] as const);
    if (!existsSync(this.history(other))) return;
    throw new Error(`${this.path} holds the ${other} stack. ${remedy} --kafka, or choose another --data-dir.`);
  }
}
