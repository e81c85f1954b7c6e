import { Watches, type Seen } from './watches.js';

/** Every node's allocations, with their jobs, for some two thousand nodes. */
export const MAX_KEPT_BYTES = 128 * 1024 * 1024;
/** A rough cost of an entry and of each of its keys, so that many tiny answers are bounded too. */
const ENTRY_BYTES = 1024;
const KEY_BYTES = 512;
/** One that goes unasked for a whole period is dropped, so an idle API holds none. */
const SWEEP_MS = 30_000;

interface Entry<Answer> {
  readonly answer: Answer;
  readonly watchKeys: ReadonlySet<string>;
  readonly drop: () => void;
  isUsed: boolean;
}

/** Answers, for as long as nothing that they were made from has been written to the database. */
export class KeptAnswers<Answer> {
  readonly watches = new Watches();
  private readonly entries = new Map<string, Entry<Answer>>();
  private bytes = 0;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly maxBytes = MAX_KEPT_BYTES) {}

  get(name: string): Pick<Entry<Answer>, 'answer' | 'watchKeys'> | undefined {
    const entry = this.entries.get(name);
    if (entry) entry.isUsed = true;
    return entry;
  }

  /** Does nothing if it is already out of date. The oldest make room for it. */
  keep(name: string, answer: Answer, answerBytes: number, seen: Seen): void {
    const bytes = answerBytes + 2 * name.length + ENTRY_BYTES + KEY_BYTES * seen.watchKeys.size;
    if (bytes > this.maxBytes / 4 || this.watches.changedSince(seen)) return;
    this.entries.get(name)?.drop();
    for (const oldest of this.entries.values()) {
      if (this.bytes + bytes <= this.maxBytes) break;
      oldest.drop();
    }
    const drop = (): void => {
      stopListening();
      this.entries.delete(name);
      this.bytes -= bytes;
    };
    const stopListening = this.watches.listen(seen.watchKeys, drop);
    this.entries.set(name, { answer, watchKeys: seen.watchKeys, drop, isUsed: true });
    this.bytes += bytes;
    this.sweeper ??= setTimeout(() => this.sweep(), SWEEP_MS).unref();
  }

  private sweep(): void {
    for (const entry of this.entries.values()) {
      if (entry.isUsed) entry.isUsed = false;
      else entry.drop();
    }
    if (this.entries.size > 0) this.sweeper?.refresh();
    else this.sweeper = undefined;
  }
}
