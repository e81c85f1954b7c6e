import type { TemplateHost } from './host.js';

/** One task's templates, from before its first start until it is dead. */
export class TaskTemplates {
  constructor(private readonly host: TemplateHost) {}

  /** From the templates with `env = true`. It wins over the task's `env` block. */
  get environment(): ReadonlyMap<string, string> {
    return new Map();
  }

  /**
   * Before every start, once the directories and artifacts are there. Resolves when every file is written, which is at
   * once if that was done before, also by an earlier agent. False if `abort` came first, or the task was failed.
   */
  async prepare(abort: AbortSignal): Promise<boolean> {
    if (this.host.task.Templates.length === 0) return !abort.aborted;
    this.host.fail('Template failed: this agent cannot render templates');
    return false;
  }

  /** For a task that was found running: watches again, without waiting for the API. */
  async resume(): Promise<void> {}

  /** For `render_templates`: the next `prepare` reads everything afresh, and writes every file again. */
  expire(): void {}

  /** When the task is dead or the agent stops. */
  stop(): void {}
}
