import { isDeepStrictEqual } from 'node:util';
import { timeOfDayMs } from '#libs/clock';
import { nsToMs } from '#libs/domain';
import { messageOf } from '#libs/errors';
import { Alarm } from '../alarm.js';
import { isShortage } from '../disk/held-directory.js';
import { applyChangeModes } from './change-modes.js';
import { Findings } from './findings.js';
import type { TemplateHost } from './host.js';
import { Rendition } from './rendition.js';

/** How often `file` is read again, and a write that the machine had no room for is tried again. */
const LOOK_AGAIN_MS = 2000;

/** One task's templates, from before its first start until it is dead. */
export class TaskTemplates {
  private readonly findings: Findings;
  private readonly nextPass = new Alarm(() => this.schedulePass());
  private readonly splay = new Alarm(() => void this.applyChanges());
  private loaded: Rendition[] | undefined;
  /** Whatever touches the files takes its turn here. */
  private turn: Promise<void> = Promise.resolve();
  private isPassQueued = false;
  /** From when a splay begins until the task has been told. */
  private isTelling = false;
  private isExpired = false;
  private isStopped = false;
  /** Set while a start waits. */
  private settleStart: ((isReady: boolean) => void) | undefined;
  private lastNote = '';

  constructor(private readonly host: TemplateHost) {
    this.findings = new Findings(host, () => this.schedulePass());
  }

  /** From the templates with `env = true`. It wins over the task's `env` block. */
  get environment(): ReadonlyMap<string, string> {
    return new Map((this.loaded ?? []).flatMap(({ environment }) => [...environment]));
  }

  /**
   * Before every start, once the directories and artifacts are there. Resolves when every file is written, which is at
   * once if that was done before, also by an earlier agent. False if `abort` came first, or the task was failed.
   */
  async prepare(abort: AbortSignal): Promise<boolean> {
    if (this.host.task.Templates.length === 0) return !abort.aborted;
    await this.inTurn(() => this.recover());
    if (abort.aborted || this.isStopped) return false;
    return new Promise((resolve) => {
      const giveUp = (): void => this.settleStart?.(false);
      abort.addEventListener('abort', giveUp);
      this.settleStart = (isReady) => {
        abort.removeEventListener('abort', giveUp);
        this.settleStart = undefined;
        resolve(isReady);
      };
      this.schedulePass();
    });
  }

  /** For a task that was found running: watches again, without waiting for the API. */
  async resume(): Promise<void> {
    if (this.host.task.Templates.length === 0) return;
    await this.inTurn(() => this.recover());
    this.schedulePass();
  }

  /** For `render_templates`: the next `prepare` reads everything afresh, and writes every file again. */
  expire(): void {
    this.isExpired = true;
  }

  /** When the task is dead or the agent stops. */
  stop(): void {
    this.isStopped = true;
    this.findings.stop();
    this.nextPass.clear();
    this.splay.clear();
    this.settleStart?.(false);
  }

  private get renditions(): Rendition[] {
    return (this.loaded ??= this.host.task.Templates.map((spec) => new Rendition(spec, this.host, this.findings)));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(work).catch((error: unknown) => {
      if (this.isStopped) return;
      this.host.fail(`Template failed: ${messageOf(error)}`);
      this.stop();
    }));
  }

  private async recover(): Promise<void> {
    if (this.isExpired) for (const rendition of this.renditions) rendition.expire();
    this.isExpired = false;
    for (const rendition of this.renditions) await rendition.recover();
  }

  private schedulePass(): void {
    if (this.isPassQueued) return;
    this.isPassQueued = true;
    void this.inTurn(() => {
      this.isPassQueued = false;
      return this.pass();
    });
  }

  private async pass(): Promise<void> {
    const { renditions, settleStart } = this;
    const obstacles: string[] = [];
    let wrote = false;
    for (const rendition of renditions) {
      if (this.isStopped) return;
      try {
        if (await rendition.refresh(settleStart !== undefined)) wrote = true;
      } catch (error) {
        const problem = `${rendition.spec.DestPath}: ${messageOf(error)}`;
        if (!isShortage(error)) throw new Error(problem);
        obstacles.push(`Cannot render ${problem}`);
      }
    }
    if (this.isStopped) return;
    const needs = renditions.flatMap((rendition) => rendition.needs);
    this.findings.follow(needs);
    const readsFiles = needs.some(({ kind }) => kind === 'file');
    const looksAgainAtMs = readsFiles || obstacles.length > 0 ? timeOfDayMs() + LOOK_AGAIN_MS : Infinity;
    this.nextPass.set(Math.min(looksAgainAtMs, ...renditions.map(({ writesAtMs }) => writesAtMs)));

    const isReady = renditions.every(({ isDue }) => !isDue);
    // One template may wait for the file that another has just written.
    if (settleStart && !isReady && wrote && readsFiles) this.schedulePass();
    else this.noteObstacles(obstacles);
    // A start reads the new files anyway.
    if (settleStart && isReady) this.takeOwed();
    this.remember();
    if (settleStart && isReady) settleStart(true);
    else if (!this.settleStart) this.beginSplay();
  }

  private noteObstacles(others: readonly string[]): void {
    const missing = [...new Set(this.renditions.flatMap((rendition) => rendition.missing))].sort();
    const note = [...(missing.length > 0 ? [`Missing: ${missing.join(', ')}`] : []), ...others].join('; ');
    if (note !== this.lastNote && note !== '') this.host.note(note);
    this.lastNote = note;
  }

  private remember(): void {
    const rendered = this.renditions.flatMap((rendition) => rendition.rendered ?? []);
    if (!isDeepStrictEqual(rendered, this.host.rendered)) this.host.remember(rendered);
  }

  private get owed(): Rendition[] {
    return this.renditions.filter(({ rendered, spec }) => rendered?.isOwed && spec.ChangeMode !== 'noop');
  }

  private takeOwed(): Rendition[] {
    const { owed } = this;
    for (const rendition of owed) rendition.rendered &&= { ...rendition.rendered, isOwed: false };
    return owed;
  }

  private beginSplay(): void {
    const { owed } = this;
    if (this.isTelling || this.isStopped || owed.length === 0) return;
    this.isTelling = true;
    this.splay.set(timeOfDayMs() + Math.random() * nsToMs(Math.max(...owed.map(({ spec }) => spec.Splay))));
  }

  /** Outside the turns, since a restart comes back through `prepare`. */
  private async applyChanges(): Promise<void> {
    const changed = this.takeOwed().map(({ spec }) => spec);
    try {
      this.remember();
      await applyChangeModes(this.host, changed);
    } catch (error) {
      if (!this.isStopped) this.host.note(`Could not tell the task of a changed template: ${messageOf(error)}`);
    }
    this.isTelling = false;
    this.beginSplay();
  }
}
