import { encodeProjected, rowSubject, type Subject } from '#libs/domain';
import { arrayOf } from '../database/arrays.js';
import type { Database, Sql } from '../database/database.js';
import { DatabaseFailure } from '../errors.js';
import { column, COMMITS_TABLE, HISTORY_POSITION_TABLE, SUBJECTS_TABLE } from '../tables.js';
import type { Chapter, RevisedTable } from './chapter.js';
import { encodeEntries, encodeRevisions } from './lines.js';

/** Keeps a transaction to a fraction of a second, since PGlite's other work waits for it. One commit may exceed it. */
const MAX_WRITE_CHARACTERS = 2 * 1024 * 1024;
const MAX_WRITE_COMMITS = 500;

/** The tables whose rows can be looked up as of an index. The rest appear only in the stream. */
const FINDABLE = ['pools', 'nodes', 'jobs', 'jobVersions', 'allocations'] as const;
export type FindableTable = (typeof FINDABLE)[number];

export function isFindable(table: string): table is FindableTable {
  return (FINDABLE as readonly string[]).includes(table);
}

/**
 * Where a subject's listed entries are filed. A node's are many, and a search for its last revision must not step
 * over them. An allocation's are few, and sharing its rows halves the index.
 */
export function listingOf(subject: Subject): Subject {
  return /^(nodes|jobs|pools) /.test(subject) ? `listed ${subject}` : subject;
}

/** What one commit holds of one subject. */
interface Mention {
  /** The line of its revision, from 1. */
  revision: number | null;
  listed: boolean;
  decided: boolean;
}

export function mentionsIn({ entries, revisions }: Chapter): Map<Subject, Mention> {
  const mentions = new Map<Subject, Mention>();
  const mention = (subject: Subject): Mention => {
    let known = mentions.get(subject);
    if (!known) mentions.set(subject, (known = { revision: null, listed: false, decided: false }));
    return known;
  };
  revisions.forEach(({ table, key }: { table: RevisedTable; key: string }, at) => {
    if (isFindable(table)) mention(rowSubject(table, key)).revision = at + 1;
  });
  for (const { about, decides = [] } of entries()) {
    for (const subject of about) mention(listingOf(subject)).listed = true;
    for (const subject of decides) mention(subject).decided = true;
  }
  return mentions;
}

/** The parameters of one transaction's two statements. */
class Write {
  readonly commits: (string | number)[][] = [];
  readonly subjects: [string[], number[], (number | null)[], boolean[], boolean[]] = [[], [], [], [], []];
  characters = 0;

  add(chapter: Chapter): void {
    const { index, timeMs, actor, cause, level } = chapter;
    const entries = encodeEntries(chapter.entries(), level);
    const revisions = encodeRevisions(chapter.revisions, level);
    this.commits.push([index, timeMs, encodeProjected('heading', { actor, cause }, level), entries, revisions]);
    this.characters += entries.length + revisions.length;
    const [names, indexes, lines, listings, decisions] = this.subjects;
    for (const [subject, { revision, listed, decided }] of mentionsIn(chapter)) {
      names.push(column(subject));
      indexes.push(index);
      lines.push(revision);
      listings.push(listed);
      decisions.push(decided);
    }
  }

  async run(sql: Sql): Promise<void> {
    const [names, indexes, lines, listings, decisions] = this.subjects;
    let bound = 0;
    const tuples = this.commits.map((values) => `(${values.map(() => `$${++bound}`).join(', ')})`);
    await sql(`INSERT INTO ${COMMITS_TABLE} VALUES ${tuples.join(', ')}`, this.commits.flat());
    await sql(
      `INSERT INTO ${SUBJECTS_TABLE}
       SELECT * FROM unnest($1::text[], $2::bigint[], $3::integer[], $4::boolean[], $5::boolean[])`,
      [
        arrayOf('text', names),
        arrayOf('bigint', indexes),
        arrayOf('integer', lines),
        arrayOf('boolean', listings),
        arrayOf('boolean', decisions),
      ],
    );
  }
}

/** Undefined if history has no position in this log. */
export async function readHistoryPosition(sql: Sql, logId: string | null): Promise<number | undefined> {
  const [row] = await sql<{ commit_index: string }>(
    `SELECT commit_index FROM ${HISTORY_POSITION_TABLE} WHERE log_id = $1`,
    [logId],
  );
  return row && Number(row.commit_index);
}

async function claim(sql: Sql, logId: string): Promise<number> {
  const inserted = await sql(
    `INSERT INTO ${HISTORY_POSITION_TABLE} (log_id, commit_index) VALUES ($1, 0) ON CONFLICT DO NOTHING RETURNING log_id`,
    [logId],
  );
  if (inserted.length > 0) await sql(`TRUNCATE ${COMMITS_TABLE}, ${SUBJECTS_TABLE}`);
  const position = await readHistoryPosition(sql, logId);
  if (position === undefined) throw new DatabaseFailure('its history is that of another log');
  return position;
}

/** How far history has come. Without a position it starts again, from nothing. */
export function storedHistory(database: Database, logId: string): Promise<number> {
  return database.transaction('write', (sql) => claim(sql, logId));
}

/**
 * Writes the first of some consecutive chapters, if history ends just before them. Returns the index at which it
 * ends then, which another API may have moved.
 */
export async function writeChapters(database: Database, logId: string, chapters: readonly Chapter[]): Promise<number> {
  const from = (chapters[0]?.index ?? 0) - 1;
  const write = new Write();
  for (const chapter of chapters.slice(0, MAX_WRITE_COMMITS)) {
    if (write.characters < MAX_WRITE_CHARACTERS) write.add(chapter);
  }
  const to = from + write.commits.length;
  return database.transaction('write', async (sql) => {
    const moved = await sql(
      `UPDATE ${HISTORY_POSITION_TABLE} SET commit_index = $3 WHERE log_id = $1 AND commit_index = $2 RETURNING log_id`,
      [logId, from, to],
    );
    if (moved.length === 0) return claim(sql, logId);
    await write.run(sql);
    return to;
  });
}
