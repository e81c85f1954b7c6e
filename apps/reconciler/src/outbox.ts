/** The writer stops deciding when this much is decided and not yet read back. */
const MAX_UNREAD_CHARS = 16 * 1024 * 1024;
const RETRY_AFTER_FAILURE_MS = 200;
/** An append that was acknowledged and does not come back is sent again. Readers ignore the repeat. */
const RESEND_AFTER_MS = 5000;

interface Entry {
  readonly index: number;
  readonly text: string;
  readonly decidedAtMs: number;
}

/** Commits from their decision until they are read back from the log. */
export class Outbox {
  private unread: Entry[] = [];
  private chars = 0;
  private sentThrough = 0;
  private sentAtMs = 0;
  private retryAtMs = 0;

  get isEmpty(): boolean {
    return this.unread.length === 0;
  }

  get isFull(): boolean {
    return this.chars >= MAX_UNREAD_CHARS;
  }

  oldestWaitMs(nowMs: number): number {
    return nowMs - (this.unread[0]?.decidedAtMs ?? nowMs);
  }

  add(index: number, text: string, nowMs: number): void {
    this.unread.push({ index, text, decidedAtMs: nowMs });
    this.chars += text.length;
  }

  readBack(throughIndex: number): void {
    const kept = this.unread.findIndex(({ index }) => index > throughIndex);
    for (const { text } of this.unread.splice(0, kept < 0 ? this.unread.length : kept)) this.chars -= text.length;
  }

  takeBatch(nowMs: number): string[] {
    if (nowMs < this.retryAtMs) return [];
    const overdue = this.oldestWaitMs(nowMs) >= RESEND_AFTER_MS && nowMs - this.sentAtMs >= RESEND_AFTER_MS;
    const batch = this.unread.filter(({ index }) => overdue || index > this.sentThrough);
    const last = batch.at(-1);
    if (!last) return [];
    this.sentThrough = last.index;
    this.sentAtMs = nowMs;
    return batch.map(({ text }) => text);
  }

  /** Any leading part may have been appended, so all that is unread goes again, unchanged. */
  appendFailed(nowMs: number): void {
    this.sentThrough = 0;
    this.retryAtMs = nowMs + RETRY_AFTER_FAILURE_MS;
  }
}
