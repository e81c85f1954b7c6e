import { createHash, randomInt, randomUUID } from 'node:crypto';
import { lstat } from 'node:fs/promises';
import { timeOfDayMs } from '#libs/clock';
import { compileTemplate, interpolator, MAX_RENDERED_LENGTH, needKey, nsToMs } from '#libs/domain';
import { parseEnvFile, renderTemplate } from '#libs/domain';
import type { Need, Rendering, Template, TemplateSpec, TemplateWorld } from '#libs/domain';
import { atPlace, readInside, resolveInside, writeInside } from '../disk/inside.js';
import { ownerOf } from '../drivers/index.js';
import type { Findings } from './findings.js';
import type { TemplateHost } from './host.js';
import type { Rendered } from './rendered.js';

/** Each round of questions can only reveal more by names that the last gave. A name made at random would never end. */
const MAX_ROUNDS = 64;
/** Parsing holds up the agent, and no job is larger. */
const MAX_SOURCE_BYTES = 3 * 1024 * 1024;
/** Nothing that a job writes as the agent may be setuid. */
const PERMISSION_BITS = 0o777;

const hash = (algorithm: string, text: string): string => createHash(algorithm).update(text).digest('hex');

/** One template, and the file that it keeps. */
export class Rendition {
  rendered: Rendered | undefined;
  environment: ReadonlyMap<string, string> = new Map();
  /** The task cannot start until it is written. */
  isDue = true;
  needs: readonly Need[] = [];
  missing: readonly string[] = [];
  /** When a change that `wait` holds back is to be written. */
  writesAtMs = Infinity;
  private template: Template | undefined;
  private last: { readonly inputs: string; readonly rendering: Rendering } | undefined;
  private changedSinceMs = Infinity;
  private rounds = 0;
  /** Its source has gone since it was rendered, so the file stays as it is. */
  private isOrphaned = false;

  constructor(
    readonly spec: TemplateSpec,
    private readonly host: TemplateHost,
    private readonly findings: Findings,
  ) {
    this.rendered = host.rendered.find(({ destination }) => destination === spec.DestPath);
  }

  /** Takes up the file that was written before, or finds that it is due. */
  async recover(): Promise<void> {
    if (!this.rendered) return;
    const { directory } = this.host;
    try {
      const path = this.resolve(this.spec.DestPath);
      await atPlace(directory, path, {}, ({ at }) => lstat(at));
      if (this.spec.Envvars && this.isDue) {
        // The task may have changed the file, and must not set its own environment by that.
        const text = (await readInside(directory, path, 3 * MAX_RENDERED_LENGTH)).toString();
        if (hash('sha256', text) !== this.rendered.output) return;
        this.environment = this.environmentOf(text);
      }
      this.isDue = false;
    } catch {
      this.isDue = true; // Writing it again mends it, or says what is wrong.
    }
  }

  expire(): void {
    [this.rendered, this.template, this.last] = [undefined, undefined, undefined];
    [this.isDue, this.isOrphaned] = [true, false];
  }

  /** Brings the file up to date, as far as what is known allows. True if it wrote. */
  async refresh(isStarting: boolean): Promise<boolean> {
    if (this.isDue ? !isStarting && this.spec.Once : this.spec.Once || this.isOrphaned) {
      [this.needs, this.missing] = [[], []];
      return false;
    }
    const template = (this.template ??= await this.load(isStarting));
    if (!template) return false;
    const before = this.last?.inputs;
    const { inputs, rendering } = await this.evaluate(template);
    this.missing = rendering.status === 'missing' ? rendering.missing : [];
    if (rendering.status === 'failed') throw new Error(rendering.problem);
    const mustWrite = this.isDue && isStarting;
    if (rendering.status !== 'rendered' || (inputs === this.rendered?.inputs && !mustWrite)) return this.settle(false);
    const output = hash('sha256', rendering.output);
    if (this.rendered?.output === output && !mustWrite) {
      this.rendered = { ...this.rendered, inputs };
      return this.settle(false);
    }
    if (!mustWrite && this.holdsBack(inputs !== before)) return false;
    await this.write(rendering.output);
    this.rendered = { destination: this.spec.DestPath, inputs, output, isOwed: !isStarting };
    this.isDue = false;
    if (this.spec.Once) this.needs = [];
    return this.settle(true);
  }

  private settle(wrote: boolean): boolean {
    [this.changedSinceMs, this.writesAtMs] = [Infinity, Infinity];
    return wrote;
  }

  private holdsBack(hasChangedAgain: boolean): boolean {
    const { Min = 0, Max = 0 } = this.spec.Wait ?? {};
    const nowMs = timeOfDayMs();
    if (hasChangedAgain) {
      this.changedSinceMs = Math.min(this.changedSinceMs, nowMs);
      this.writesAtMs = Math.min(nowMs + nsToMs(Min), this.changedSinceMs + nsToMs(Max));
    }
    if (nowMs < this.writesAtMs && this.writesAtMs !== Infinity) return true;
    this.writesAtMs = Infinity;
    return false;
  }

  private resolve(path: string): string {
    return resolveInside(this.host.directory, this.host.task.Name, interpolator(this.host.variables())(path));
  }

  private async load(isStarting: boolean): Promise<Template | undefined> {
    const { EmbeddedTmpl, SourcePath, LeftDelim: left, RightDelim: right } = this.spec;
    try {
      const text = EmbeddedTmpl || (await readInside(this.host.directory, this.resolve(SourcePath), MAX_SOURCE_BYTES));
      const compiled = compileTemplate(text.toString(), { left, right });
      if ('problems' in compiled) throw new Error(compiled.problems.join('; '));
      return compiled.template;
    } catch (error) {
      if (!this.rendered || (this.isDue && isStarting)) throw error;
      // Only a new agent loads a source that was loaded before, and that must cost the task nothing.
      if (!this.isOrphaned) this.host.note(`The source of ${this.spec.DestPath} is no longer usable; the file stays`);
      this.isOrphaned = true;
      return undefined;
    }
  }

  private inputsDigest(): string {
    return hash('sha256', JSON.stringify(this.needs.map((need) => [need, this.findings.byNeed.get(needKey(need))])));
  }

  /** Renders only if what it read has changed, so that a time or a random text in it is no change. */
  private async evaluate(template: Template): Promise<{ inputs: string; rendering: Rendering }> {
    await this.findings.readFiles(this.needs);
    if (this.last?.inputs === this.inputsDigest()) return this.last;
    for (;;) {
      const rendering = renderTemplate(template, this.world(), this.spec.ErrMissingKey);
      this.needs = rendering.needs;
      this.rounds = rendering.status === 'asking' ? this.rounds + 1 : 0;
      if (this.rounds > MAX_ROUNDS) throw new Error(`it still makes new lookups after ${MAX_ROUNDS} rounds of them`);
      const unread = this.needs.filter((need) => need.kind === 'file' && !this.findings.byNeed.has(needKey(need)));
      if (unread.length === 0) return (this.last = { inputs: this.inputsDigest(), rendering });
      await this.findings.readFiles(unread);
    }
  }

  private world(): TemplateWorld {
    const variables = this.host.variables();
    return {
      namespace: variables.get('NOMAD_NAMESPACE') ?? '',
      nowMs: timeOfDayMs(),
      variables,
      findings: this.findings.byNeed,
      processorMs: () => process.cpuUsage().user / 1000,
      hash,
      randomBelow: (count) => randomInt(count),
      newId: randomUUID,
    };
  }

  private environmentOf(output: string): ReadonlyMap<string, string> {
    const variables = this.spec.Envvars ? parseEnvFile(output) : new Map<string, string>();
    if (typeof variables === 'string') throw new Error(variables);
    return variables;
  }

  private async write(output: string): Promise<void> {
    const { DestPath, Perms, Uid, Gid } = this.spec;
    const environment = this.environmentOf(output);
    // A user that does not exist is the driver's to report.
    const account = await ownerOf(this.host.task).catch(() => undefined);
    const owner = { uid: Uid ?? account?.uid ?? -1, gid: Gid ?? account?.gid ?? -1 };
    const mode = parseInt(Perms, 8) & PERMISSION_BITS;
    await writeInside(this.host.directory, this.resolve(DestPath), output, { mode, owner });
    this.environment = environment;
  }
}
