import type { Logger } from 'pino';
import type { Question, Reply } from '#libs/client';
import type { TaskSpec, TemplateSpec } from '#libs/domain';

export type ChangeScript = NonNullable<TemplateSpec['ChangeScript']>;

/** What a task's templates need of the task. */
export interface TemplateHost {
  readonly task: TaskSpec;
  /** The allocation's own directory, which holds `alloc` and a directory per task. */
  readonly directory: string;
  /** A file in the agent's store, out of the task's reach, that remembers what was rendered. */
  readonly recordPath: string;
  readonly logger: Logger;
  /** The task's environment as the task will see it, with `node.*`, `attr.*` and `meta.*`, and without the templates' own. */
  variables(): ReadonlyMap<string, string>;
  /** Asks the API on behalf of the allocation, and waits out any outage. */
  ask(question: Question, abort: AbortSignal): Promise<Reply>;
  /** Adds a task event of the type `Template`. */
  note(message: string): void;

  // A task that is not running ignores these three: its next start reads the new files.
  /** Uses no restart attempt. */
  restart(reason: string): Promise<void>;
  signal(signal: string, reason: string): Promise<void>;
  /** Runs it where the task runs, and resolves with its exit code. Rejects if it cannot start, or times out. */
  runScript(script: ChangeScript): Promise<number>;

  /** Stops the task if it runs, and fails it for good. */
  fail(message: string): void;
}
