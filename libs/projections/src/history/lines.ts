// A commit's entries, and its revisions, are each one text with a line apiece, so that a reader decodes only its own.
// JSON holds no raw newline or tab.
import { decodeProjected, encodeProjected, type HistoryEntry, type Subject } from '#libs/domain';
import { decodeBody, decodeDerived, encodeBody, encodeDerived } from '../codec.js';
import type { Entry } from '../read/reader.js';
import type { RevisedTable, Revision } from './chapter.js';

export function encodeEntries(entries: readonly HistoryEntry[], level: number): string {
  return entries.map((entry) => encodeProjected('entry', entry, level)).join('\n');
}

/** The entries that have the subject in that role, each with its place in the commit. */
export function decodeEntries(text: string, role: 'about' | 'decides', subject: Subject): [number, HistoryEntry][] {
  const quoted = JSON.stringify(subject);
  return text.split('\n').flatMap((line, ordinal): [number, HistoryEntry][] => {
    const entry = line.includes(quoted) ? decodeProjected('entry', line) : null;
    return entry?.[role]?.includes(subject) ? [[ordinal, entry]] : [];
  });
}

export function encodeRevisions(revisions: readonly Revision[], level: number): string {
  const lineOf = ({ table, key, row, derived, removed, write }: Revision): string =>
    `${table}\t${encodeProjected('revision', { key, removed, write }, level)}\t` +
    `${encodeBody(table, row, level)}\t${encodeDerived(table, derived, level) ?? ''}`;
  return revisions.map(lineOf).join('\n');
}

/** A revision as it is read back. */
export type Revised<Name extends RevisedTable> = Entry<Name> & Pick<Revision, 'key' | 'removed' | 'write'>;

export function decodeRevision<Name extends RevisedTable>(table: Name, line: string, index: number): Revised<Name> {
  const [, head = '', body = '', derived = ''] = line.split('\t');
  const { key, removed, write } = decodeProjected('revision', head);
  const row = decodeBody(table, body);
  return { key, removed, write, row, derived: decodeDerived(table, derived), index, cursor: key };
}

/** One commit's revisions. */
export class Revisions {
  private readonly lines: readonly string[];

  constructor(
    readonly index: number,
    text: string,
  ) {
    this.lines = text.split('\n');
  }

  of<Name extends RevisedTable>(table: Name): Revised<Name>[] {
    const lines = this.lines.filter((line) => line.startsWith(`${table}\t`));
    return lines.map((line) => decodeRevision(table, line, this.index));
  }
}
