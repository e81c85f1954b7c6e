import { closeSync, constants, fstatSync, lstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { logIndexes } from './log-files.js';

const APPEND =
  constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface LogEnd {
  readonly file: number;
  readonly size: number;
}

const sizeOf = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Appends to one rotating log from within the agent, as a pump does from outside it. */
export class LogWriter {
  end: LogEnd;
  private hasRotated = true;

  constructor(private readonly log: string) {
    const file = logIndexes(log).at(-1) ?? 0;
    this.end = { file, size: sizeOf(`${log}.${file}`) };
  }

  bytesAfter({ file, size }: LogEnd): number {
    const later = logIndexes(this.log).filter((index) => index > file);
    return later.reduce(
      (sum, index) => sum + sizeOf(`${this.log}.${index}`),
      Math.max(0, sizeOf(`${this.log}.${file}`) - size),
    );
  }

  /** No piece is split between files. What cannot be written, as on a full disk, is dropped. */
  append(pieces: readonly Buffer[], maxFileBytes: number): void {
    let batch: Buffer[] = [];
    let size = this.end.size;
    for (const piece of pieces) {
      if (size > 0 && size + piece.length > maxFileBytes) {
        this.write(batch);
        [this.end, this.hasRotated, batch, size] = [{ file: this.end.file + 1, size: 0 }, true, [], 0];
      }
      batch.push(piece);
      size += piece.length;
    }
    this.write(batch);
  }

  prune(maxFiles: number): void {
    if (!this.hasRotated) return;
    this.hasRotated = false;
    const old = logIndexes(this.log).filter((index) => index <= this.end.file - maxFiles);
    for (const index of old) rmSync(`${this.log}.${index}`, { force: true, recursive: true });
  }

  private write(pieces: readonly Buffer[]): void {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(`${this.log}.${this.end.file}`, APPEND, 0o644);
      // The task can reach its logs' directory, and might have put a device there.
      if (!fstatSync(descriptor).isFile()) return;
      writeFileSync(descriptor, Buffer.concat(pieces));
      this.end = { file: this.end.file, size: fstatSync(descriptor).size };
    } catch {
      // The task carries on.
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}
