import { decodeProjected, type Dated, type Decisions, type Subject } from '#libs/domain';
import type { Sql } from '../database/database.js';
import { Reader } from '../read/reader.js';
import { column, COMMITS_TABLE, SUBJECTS_TABLE, textOf } from '../tables.js';
import { ANY_CHAPTER } from './chronicler.js';
import { Lifelines } from './lifelines.js';
import { decodeEntries, Revisions } from './lines.js';
import { PastReader } from './past-reader.js';
import { listingOf } from './store.js';

/** Bound what one statement returns, and so what a slow reader holds. It returns one commit, however large. */
const MAX_CHUNK_COMMITS = 200;
const MAX_CHUNK_BYTES = 512 * 1024;

interface Told {
  commit_index: string;
  commit_time_ms: number;
  heading: string;
  entries: string;
}
const TOLD = 'commit_index, commit_time_ms, heading, entries';

export interface Place {
  readonly index: number;
  readonly ordinal: number;
}

function datedIn(told: Told, role: 'about' | 'decides', subject: Subject): Dated[] {
  const commit = { index: Number(told.commit_index), timeMs: told.commit_time_ms };
  const heading = decodeProjected('heading', told.heading);
  return decodeEntries(told.entries, role, subject).map(([ordinal, entry]) => ({
    ordinal,
    ...commit,
    ...heading,
    ...entry,
  }));
}

/** The first of some ordered commits that fit in a chunk. Postgres knows a text's length without unpacking it. */
function chunkOf(commits: string, text: 'entries' | 'revisions', order: 'ASC' | 'DESC'): string {
  return `SELECT * FROM (
      SELECT *, sum(octet_length(${text})) OVER (ORDER BY commit_index ${order}) - octet_length(${text}) AS bytes_before
      FROM (${commits} ORDER BY commit_index ${order} LIMIT ${MAX_CHUNK_COMMITS}) AS next
    ) AS sized WHERE bytes_before < ${MAX_CHUNK_BYTES} ORDER BY commit_index ${order}`;
}

/** Reads history at one moment, and notes what was read, as `Reader` does. */
export class HistoryReader implements Decisions {
  index = 1;
  readonly watchKeys = new Set<string>();

  constructor(
    private readonly sql: Sql,
    /** The last commit that it holds. */
    readonly position: number,
  ) {}

  /** The present rows, which are no older than history. */
  present(): Reader {
    return new Reader(this.sql);
  }

  at(index: number): Reader {
    return new PastReader(this.sql, index);
  }

  lifelines(): Lifelines {
    return new Lifelines(this.sql);
  }

  /** The last commit at or before a time; 0 if there is none. */
  async indexAt(timeMs: number): Promise<number> {
    const [last] = await this.sql<{ commit_index: string }>(
      `SELECT commit_index FROM ${COMMITS_TABLE} WHERE commit_time_ms <= $1
       ORDER BY commit_time_ms DESC, commit_index DESC LIMIT 1`,
      [timeMs],
    );
    return Number(last?.commit_index ?? 0);
  }

  /** Makes the answer depend on a subject's entries, or with none on every commit. */
  async dependOn(subject?: Subject): Promise<void> {
    this.watchKeys.add(subject ?? ANY_CHAPTER);
    if (subject === undefined) return;
    const [last] = await this.sql<{ index: string | null }>(
      `SELECT max(commit_index) AS index FROM ${SUBJECTS_TABLE} WHERE subject = $1 AND listed`,
      [column(listingOf(subject))],
    );
    this.index = Math.max(this.index, Number(last?.index ?? 0));
  }

  async knows(subject: Subject): Promise<boolean> {
    const rows = await this.sql(`SELECT 1 FROM ${SUBJECTS_TABLE} WHERE subject = $1 LIMIT 1`, [column(subject)]);
    return rows.length > 0;
  }

  /** What follows `prefix` in the subjects that begin with it: none, the only one, or two of several. */
  async completions(prefix: string): Promise<string[]> {
    const start = column(prefix);
    const endOf = (order: string): string =>
      `(SELECT subject FROM ${SUBJECTS_TABLE} WHERE subject >= $1 AND subject < $2 ORDER BY subject ${order} LIMIT 1)`;
    const ends = await this.sql<{ subject: string }>(`${endOf('ASC')} UNION ${endOf('DESC')} ORDER BY subject`, [
      start,
      `${start}\u{10ffff}`,
    ]);
    return ends.map(({ subject }) => textOf(subject).slice(prefix.length));
  }

  /** A subject's entries in order, from a place on, a chunk at a time. */
  async *entries(subject: Subject, from: Place | undefined, reverse: boolean): AsyncIterable<Dated[]> {
    const [onwards, order, step] = reverse ? (['<=', 'DESC', -1] as const) : (['>=', 'ASC', 1] as const);
    const isPassed = ({ index, ordinal }: Place): boolean =>
      index === from?.index && step * (ordinal - from.ordinal) < 0;
    const commits = `SELECT ${TOLD} FROM ${SUBJECTS_TABLE} JOIN ${COMMITS_TABLE} USING (commit_index)
      WHERE subject = $1 AND listed AND commit_index ${onwards} $2`;
    let next = from?.index ?? (reverse ? this.position : 0);
    for (;;) {
      const chunk = await this.sql<Told>(chunkOf(commits, 'entries', order), [column(listingOf(subject)), next]);
      if (chunk.length === 0) return;
      const inOrder = (entries: Dated[]): Dated[] => (reverse ? entries.reverse() : entries);
      yield chunk.flatMap((told) => inOrder(datedIn(told, 'about', subject))).filter((entry) => !isPassed(entry));
      next = Number(chunk.at(-1)?.commit_index) + step;
    }
  }

  latest(subject: Subject, index: number): Promise<Dated[]> {
    return this.decisions(subject, index, 'DESC');
  }

  first(subject: Subject): Promise<Dated[]> {
    return this.decisions(subject, this.position, 'ASC');
  }

  /** The next chunk of commits, from an index on. */
  async revisionsFrom(index: number): Promise<Revisions[]> {
    const commits = `SELECT commit_index, revisions FROM ${COMMITS_TABLE} WHERE commit_index >= $1`;
    const chunk = await this.sql<{ commit_index: string; revisions: string }>(chunkOf(commits, 'revisions', 'ASC'), [
      index,
    ]);
    return chunk.map((commit) => new Revisions(Number(commit.commit_index), commit.revisions));
  }

  private async decisions(subject: Subject, upTo: number, order: 'ASC' | 'DESC'): Promise<Dated[]> {
    const [told] = await this.sql<Told>(
      `SELECT ${TOLD} FROM ${COMMITS_TABLE} WHERE commit_index = (
         SELECT commit_index FROM ${SUBJECTS_TABLE} WHERE subject = $1 AND decided AND commit_index <= $2
         ORDER BY commit_index ${order} LIMIT 1)`,
      [column(subject), upTo],
    );
    return told ? datedIn(told, 'decides', subject) : [];
  }
}
