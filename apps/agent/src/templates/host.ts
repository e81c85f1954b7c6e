import type { Logger } from 'pino';
import type { Question, Reply } from '#libs/client';
import type { TaskSpec, TemplateSpec } from '#libs/domain';
import type { Rendered } from './rendered.js';

export type ChangeScript = NonNullable<TemplateSpec['ChangeScript']>;

/** What a task's templates need of the task. */
export interface TemplateHost {
  readonly task: TaskSpec;
  /** The allocation's own directory, which holds `alloc` and a directory per task. */
  readonly directory: string;
  /** From the task's record: what `remember` was last given, also by an earlier agent. */
  readonly rendered: readonly Rendered[];
  readonly logger: Logger;
  /** The task's environment as the task will see it, with `node.*`, `attr.*` and `meta.*`, and without the templates' own. */
  variables(): ReadonlyMap<string, string>;
  /** Asks the API on behalf of the allocation, and waits out any outage. */
  ask(question: Question, abort: AbortSignal): Promise<Reply>;
  remember(rendered: Rendered[]): void;
  /** Adds a task event of the type `Template`. */
  note(message: string): void;

  // These three wait for a start that is past `prepare`. Any other task that is not running ignores them.
  /** Uses no restart attempt. */
  restart(reason: string): Promise<void>;
  signal(signal: string, reason: string): Promise<void>;
  /** Runs it where the task runs, and resolves with its exit code. Rejects if it cannot start, or times out. */
  runScript(script: ChangeScript): Promise<number>;

  /** Stops the task if it runs, and fails it for good. */
  fail(message: string): void;
}
