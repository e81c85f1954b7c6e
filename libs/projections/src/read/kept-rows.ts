import { watchKey, type Table } from '../tables.js';
import type { KeptAnswers } from './kept-answers.js';
import type { Entry } from './reader.js';

/** The newest row under a key. */
export interface Found<Name extends Table> {
  readonly entry: Entry<Name>;
  readonly isRemoved: boolean;
}

/** Decoded, a row takes about this many times its text. */
const BYTES_PER_CHARACTER = 3;

/** Rows that earlier reads fetched by key, as a read at one moment of the database may use them. */
export class KeptRows {
  constructor(
    private readonly kept: KeptAnswers<unknown>,
    private readonly position: number,
    /** Whether every change of these keys, up to `position`, has reached `kept`. */
    private readonly isSettled: (watchKeys: ReadonlySet<string>) => boolean,
  ) {}

  get<Name extends Table>(table: Name, key: string): Found<Name> | undefined {
    const kept = this.kept.get(nameOf(table, key));
    const found = kept && this.isSettled(kept.watchKeys) ? (kept.answer as Found<Name>) : undefined;
    // A read at a later moment may have kept it.
    return found && found.entry.index <= this.position ? found : undefined;
  }

  keep<Name extends Table>(table: Name, key: string, found: Found<Name>, characters: number): void {
    const seen = { watchKeys: new Set([watchKey(table, ['key', key])]), position: this.position };
    this.kept.keep(nameOf(table, key), found, characters * BYTES_PER_CHARACTER, seen);
  }
}

function nameOf(table: Table, key: string): string {
  return `row ${table} ${key}`;
}
