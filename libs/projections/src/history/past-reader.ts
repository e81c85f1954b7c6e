import { rowSubject } from '#libs/domain';
import type { Sql } from '../database/database.js';
import { Reader, type Entry } from '../read/reader.js';
import { column, COMMITS_TABLE, SUBJECTS_TABLE, type Table } from '../tables.js';
import { decodeRevision } from './lines.js';
import { isFindable } from './store.js';

/** Finds rows by key as they were right after one commit. It cannot list. */
export class PastReader extends Reader {
  constructor(
    sql: Sql,
    private readonly asOf: number,
  ) {
    super(sql);
  }

  override async get<Name extends Table>(table: Name, key: string): Promise<Entry<Name> | undefined> {
    const revised = (await this.referenced(table, [key])).get(key);
    this.lastChange = Math.max(this.lastChange, revised?.index ?? 0);
    return revised?.removed ? undefined : revised;
  }

  override async referenced<Name extends Table>(
    table: Name,
    keys: readonly string[],
  ): Promise<Map<string, Entry<Name> & { removed: boolean }>> {
    if (!isFindable(table)) throw new Error(`History cannot find ${table} by key`);
    if (keys.length === 0) return new Map();
    const found = await this.sql<{ commit_index: string; line: string }>(
      `SELECT commit_index, split_part(revisions, E'\\n', revision) AS line
       FROM unnest($1::text[]) AS wanted, LATERAL (
         SELECT commit_index, revision FROM ${SUBJECTS_TABLE}
         WHERE subject = wanted AND commit_index <= $2 AND revision IS NOT NULL ORDER BY commit_index DESC LIMIT 1
       ) AS latest JOIN ${COMMITS_TABLE} USING (commit_index)`,
      [[...new Set(keys)].map((key) => column(rowSubject(table, key))), this.asOf],
    );
    const revisions = found.map(({ line, commit_index }) => decodeRevision(table, line, Number(commit_index)));
    return new Map(revisions.map((revised) => [revised.key, revised]));
  }

  override scan(table: Table): never {
    throw new Error(`History cannot list ${table}`);
  }

  override dependOn(table: Table): Promise<void> {
    return Promise.reject(new Error(`History cannot list ${table}`));
  }
}
