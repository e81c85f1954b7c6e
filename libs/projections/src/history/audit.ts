import { decodeProjected, DecodeError, firstDifference, type Applied, type State } from '#libs/domain';
import type { Database } from '../database/database.js';
import { column, COMMITS_TABLE, SUBJECTS_TABLE } from '../tables.js';
import { chapterOf, type Chapter, type RevisedTable } from './chapter.js';
import { decodeRevision } from './lines.js';
import { mentionsIn, readHistoryPosition } from './store.js';

/** Commits and their changed rows, in one transaction. The projector and reads go on in between. */
const CHUNK_ROWS = 500;

interface StoredCommit {
  readonly commit_index: string;
  readonly commit_time_ms: number;
  readonly heading: string;
  readonly entries: string;
  readonly revisions: string;
}

interface StoredMention {
  readonly subject: string;
  readonly commit_index: string;
  readonly revision: number | null;
  readonly listed: boolean;
  readonly decided: boolean;
}

type Content = Omit<Chapter, 'index' | 'level'>;

function contentOf({
  commit_index: index,
  commit_time_ms: timeMs,
  heading,
  entries,
  revisions,
}: StoredCommit): Content {
  const linesOf = (text: string): string[] => (text === '' ? [] : text.split('\n'));
  return {
    timeMs,
    ...decodeProjected('heading', heading),
    entries: () => linesOf(entries).map((line) => decodeProjected('entry', line)),
    revisions: linesOf(revisions).map((line) => {
      const table = line.slice(0, line.indexOf('\t')) as RevisedTable;
      return { table, ...decodeRevision(table, line, Number(index)) };
    }),
  };
}

/** Without what may differ between two true records: the wording of another release, and the order of rows. */
function essenceOf({ timeMs, actor, cause, entries, revisions }: Content): object {
  return {
    timeMs,
    actor,
    cause,
    entries: entries().map(({ summary: _, ...entry }) => entry),
    rows: Object.fromEntries(
      revisions.map(({ table, key, row, derived, removed, write }) => [
        `${table} ${key}`,
        { row, derived, removed, write },
      ]),
    ),
  };
}

function differenceOf(chapter: Chapter, stored: StoredCommit, mentions: readonly StoredMention[]): string | null {
  try {
    const content = contentOf(stored);
    const expected = [...mentionsIn({ ...chapter, ...content })].map(([name, mention]) => [column(name), mention]);
    const found = mentions.map(({ subject, revision, listed, decided }) => [subject, { revision, listed, decided }]);
    return (
      firstDifference(essenceOf(chapter), essenceOf(content)) ??
      firstDifference(Object.fromEntries(expected), Object.fromEntries(found), 'subjects')
    );
  } catch (error) {
    if (error instanceof DecodeError) return `it cannot be read: ${error.message}`;
    throw error;
  }
}

/** Compares the tables of history with what a replay would write, up to where they stood when the audit began. */
export class HistoryAudit {
  private readonly differences: string[] = [];
  private due: Chapter[] = [];
  private dueRows = 0;
  private mentions = 0;

  constructor(
    private readonly database: Database,
    private readonly logId: string,
    readonly index: number,
    private readonly limit: number,
  ) {}

  async take(applied: Applied, state: State): Promise<void> {
    const { index } = applied.commit;
    if (index > this.index || this.differences.length >= this.limit) return;
    const chapter = chapterOf(state, applied);
    this.due.push(chapter);
    this.dueRows += chapter.revisions.length + 1;
    if (index < this.index && this.dueRows < CHUNK_ROWS) return;
    this.dueRows = 0;
    await this.compare(this.due.splice(0));
  }

  async finish(): Promise<string[]> {
    if (this.differences.length > 0) return this.differences.slice(0, this.limit);
    const [row] = await this.database.transaction('read', (sql) =>
      sql<{ count: string }>(`SELECT count(*) FROM ${SUBJECTS_TABLE} WHERE commit_index <= $1`, [this.index]),
    );
    const strangers = Number(row?.count) - this.mentions;
    return strangers > 0 ? [`${SUBJECTS_TABLE} has rows that the log does not account for: ${strangers}`] : [];
  }

  private async compare(chapters: readonly Chapter[]): Promise<void> {
    const wanted = chapters.flatMap((chapter) =>
      [...mentionsIn(chapter).keys()].map((subject) => ({ subject: column(subject), index: chapter.index })),
    );
    this.mentions += wanted.length;
    const { position, commits, mentions } = await this.database.transaction('read', async (sql) => ({
      position: (await readHistoryPosition(sql, this.logId)) ?? 0,
      commits: await sql<StoredCommit>(`SELECT * FROM ${COMMITS_TABLE} WHERE commit_index BETWEEN $1 AND $2`, [
        chapters[0]?.index,
        chapters.at(-1)?.index,
      ]),
      mentions: await sql<StoredMention>(
        `SELECT * FROM ${SUBJECTS_TABLE} WHERE (subject, commit_index) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))`,
        [wanted.map(({ subject }) => subject), wanted.map(({ index }) => index)],
      ),
    }));
    // History may have begun to be rebuilt meanwhile.
    for (const chapter of chapters.filter(({ index }) => index <= position)) {
      const isOwn = (row: { commit_index: string }): boolean => Number(row.commit_index) === chapter.index;
      const stored = commits.find(isOwn);
      const difference = stored ? differenceOf(chapter, stored, mentions.filter(isOwn)) : 'it is missing';
      if (difference) this.differences.push(`commit ${chapter.index}: ${difference}`);
    }
  }
}
