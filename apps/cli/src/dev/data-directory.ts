import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#libs/errors';
import { DEFAULT_REGION } from '../flags/region.js';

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

  /** Undefined until it has a history. */
  get stack(): Stack | undefined {
    return (['embedded', 'kafka'] as const).find((stack) => existsSync(this.history(stack)));
  }

  /** Undefined if it names none. */
  get region(): string | undefined {
    const file = join(this.path, 'region');
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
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

  /** The process provider's machines. */
  get members(): string {
    return join(this.path, 'members');
  }

  hasMembers(): boolean {
    return existsSync(this.members) && readdirSync(this.members).some((name) => !name.startsWith('.'));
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

  /** Binds the directory to a region once it has a history. One that names none is from before there were regions. */
  claimFor(stack: Stack, region: string): void {
    const file = join(this.path, 'region');
    if (!existsSync(this.history(stack))) {
      writeFileSync(`${file}.new`, `${region}\n`, { flush: true });
      return renameSync(`${file}.new`, file);
    }
    const held = this.region ?? DEFAULT_REGION;
    if (held === region) return;
    throw new Error(`${this.path} holds the region "${held}". Give --region ${held}, or choose another --data-dir.`);
  }
}
