import {
  decodeProjected,
  decodeRow,
  encodeProjected,
  encodeRow,
  type JobSummary,
  type Registration,
} from '#libs/domain';
import type { DeploymentStatus, Rows } from '#libs/domain';
import type { Bodies, Derived, Table } from './tables.js';

type StateTable = Exclude<Table, 'services'>;

export function encodeBody<Name extends Table>(table: Name, row: Bodies[Name], level: number): string {
  if (table === 'services') return encodeProjected('registration', row as Registration, level);
  return encodeRow<StateTable>(table, row as Rows[StateTable], level);
}

/** Every whole allocation embeds its job, so the same few texts are read again and again. */
const decodedVersions = new Map<string, Rows['jobVersions']>();
const MAX_DECODED_CHARACTERS = 4 * 1024 * 1024;
let decodedCharacters = 0;

function decodeVersion(text: string): Rows['jobVersions'] {
  const known = decodedVersions.get(text);
  if (known) return known;
  const version = decodeRow('jobVersions', text);
  if ((decodedCharacters += text.length) > MAX_DECODED_CHARACTERS) {
    decodedVersions.clear();
    decodedCharacters = text.length;
  }
  decodedVersions.set(text, version);
  return version;
}

/** The same for a text that is not cut from a larger one, which keeping it would keep too. */
export function decodeWholeBody<Name extends Table>(table: Name, text: string): Bodies[Name] {
  return table === 'jobVersions' ? (decodeVersion(text) as Bodies[Name]) : decodeBody(table, text);
}

export function decodeBody<Name extends Table>(table: Name, text: string): Bodies[Name] {
  const row = table === 'services' ? decodeProjected('registration', text) : decodeRow<StateTable>(table, text);
  return row as Bodies[Name];
}

export function encodeDerived(table: Table, derived: unknown, level: number): string | null {
  if (derived === null) return null;
  return table === 'jobs'
    ? encodeProjected('job-summary', derived as JobSummary, level)
    : encodeProjected('deployment-status', derived as DeploymentStatus, level);
}

/** Null for a removed row too. */
export function decodeDerived<Name extends Table>(table: Name, text: string | null): Derived<Name> {
  const derived = text ? decodeProjected(table === 'jobs' ? 'job-summary' : 'deployment-status', text) : null;
  return derived as Derived<Name>;
}
