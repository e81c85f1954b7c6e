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
