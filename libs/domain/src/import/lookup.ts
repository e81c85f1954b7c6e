import type { Allocation } from '../allocation/model.js';
import { currentVersion } from '../job/lookup.js';
import { jobKey, type Job, type JobDocument } from '../job/model.js';
import type { Node } from '../node/model.js';
import { UNCLAIMED } from '../node/upcast.js';
import type { State } from '../state/state.js';
import { importKey, type DocumentType, type ImportedAllocation } from './model.js';

/** Long enough to finish a migration and look back at it. The log keeps them after that. */
const HISTORY_KEPT_MS = 30 * 24 * 3_600_000;

export interface ImportedShape {
  readonly type: DocumentType;
  readonly version: number;
  /** A restart reads that version until it starts from a snapshot at this index or later. */
  readonly lastIndex: number;
}

/** Every version that an import has put in the log. */
export function importedShapes(state: State): ImportedShape[] {
  return state.imports
    .all()
    .flatMap((row) =>
      row.kind === 'shape' ? { type: row.type, version: row.version, lastIndex: row.modifyIndex } : [],
    );
}

/** The commit that last imported this job, unless it was purged and registered again since. */
export function importIndexOf(state: State, job: Job): number | undefined {
  const index = state.imports.get(importKey('job', jobKey(job)))?.modifyIndex;
  return index !== undefined && index >= job.createIndex ? index : undefined;
}

/** An import left it stopped, and nobody has changed it since. It waits for its user however long that takes. */
export function awaitsStart(state: State, job: Job): boolean {
  const { createIndex, job: document } = currentVersion(state, job);
  return document.spec.Stop && createIndex === importIndexOf(state, job);
}

/** The job that an imported allocation shows: the one that it embedded, or else the one of that name here. */
export function jobShownBy(state: State, { allocation, job, sketched }: ImportedAllocation): JobDocument {
  const named = sketched ? state.jobs.get(jobKey(allocation.current)) : undefined;
  return named ? currentVersion(state, named).job : job.current;
}

/** Imported history that is too new to collect, even by force. */
export function isFreshImport(row: Allocation | Node, cutoffMs: number): boolean {
  const atMs =
    'secretHash' in row ? (row.secretHash === UNCLAIMED ? row.statusSinceMs : undefined) : row.imported?.atMs;
  return atMs !== undefined && atMs + HISTORY_KEPT_MS > cutoffMs;
}
