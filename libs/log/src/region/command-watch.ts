import { OutcomeUnknown } from '../errors.js';
import type { Outcome } from './sender.js';

/** All that may be told of a command. Its content is left out, since that may be secret. */
export interface EndedCommand {
  readonly commandId: string;
  readonly command: string;
  readonly actor: string;
  readonly fate: 'accepted' | 'refused' | 'unknown' | 'unsent';
  /** Of the commit that answered. */
  readonly index?: number;
  readonly durationMs: number;
}

/** Follows the commands that this process sends, for its metrics and its log lines. */
export class CommandWatch {
  inFlight = 0;
  private readonly listeners = new Set<(ended: EndedCommand) => void>();

  /** Calls `listener` as each command ends, until the result is called. */
  onEnded(listener: (ended: EndedCommand) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  follow(sent: Pick<EndedCommand, 'commandId' | 'command' | 'actor'>, send: () => Promise<Outcome>): Promise<Outcome> {
    const startedMs = performance.now();
    const end = (fate: EndedCommand['fate'], index?: number): void => {
      this.inFlight--;
      const ended = { fate, index, durationMs: performance.now() - startedMs, ...sent };
      for (const listener of this.listeners) listener(ended);
    };
    this.inFlight++;
    const outcome = send();
    outcome.then(
      ({ index, result }) => end(result.ok ? 'accepted' : 'refused', index),
      (error: unknown) => end(error instanceof OutcomeUnknown ? 'unknown' : 'unsent'),
    );
    return outcome;
  }
}
