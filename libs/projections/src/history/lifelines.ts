import { rowSubject, type Allocation, type AllocationRevision } from '#libs/domain';
import { decodeBody } from '../codec.js';
import type { Sql } from '../database/database.js';
import { column, COMMITS_TABLE, LAYOUTS, SUBJECTS_TABLE, type Scope } from '../tables.js';
import { decodeRevision } from './lines.js';

/** The commits after one index, up to and including another. */
export interface Span {
  readonly after: number;
  readonly upTo: number;
}

/** Reads what became of allocations over a span of commits, also once they have been garbage-collected. */
export class Lifelines {
  constructor(private readonly sql: Sql) {}

  async timeOf(index: number): Promise<number | undefined> {
    const [commit] = await this.sql<{ commit_time_ms: number }>(
      `SELECT commit_time_ms FROM ${COMMITS_TABLE} WHERE commit_index = $1`,
      [index],
    );
    return commit?.commit_time_ms;
  }

  /** Those of a job or a node that existed at some point of the span, as they last were. */
  async existing([kind, key]: Scope, { after, upTo }: Span, limit: number): Promise<Allocation[]> {
    const rows = await this.sql<{ body: string }>(
      `SELECT body FROM ${LAYOUTS.allocations.sqlName}
       WHERE ${kind} = $1 AND create_index <= $3 AND (removed_index IS NULL OR removed_index > $2) LIMIT $4`,
      [column(key), after, upTo, limit],
    );
    return rows.map(({ body }) => decodeBody('allocations', body));
  }

  /** Oldest first. */
  async revisions(allocIds: readonly string[], { after, upTo }: Span, limit: number): Promise<AllocationRevision[]> {
    // Each commit's text is split once, however many of its lines are wanted.
    const rows = await this.sql<{ commit_index: string; commit_time_ms: number; line: string }>(
      `WITH wanted AS (
         SELECT commit_index, array_agg(revision) AS numbers FROM (
           SELECT commit_index, revision FROM ${SUBJECTS_TABLE}
           WHERE subject = ANY($1) AND revision IS NOT NULL AND commit_index > $2 AND commit_index <= $3
           ORDER BY commit_index LIMIT $4
         ) AS earliest GROUP BY commit_index)
       SELECT commit_index, commit_time_ms, line FROM wanted JOIN ${COMMITS_TABLE} USING (commit_index),
         unnest(string_to_array(revisions, E'\\n')) WITH ORDINALITY AS lines (line, number)
       WHERE number = ANY(numbers) ORDER BY commit_index`,
      [allocIds.map((id) => column(rowSubject('allocations', id))), after, upTo, limit],
    );
    return rows.map(({ commit_index, commit_time_ms: timeMs, line }) => {
      const index = Number(commit_index);
      return { index, timeMs, alloc: decodeRevision('allocations', line, index).row };
    });
  }
}
