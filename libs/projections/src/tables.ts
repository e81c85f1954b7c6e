import { createHash } from 'node:crypto';
import {
  deploymentStatus,
  jobKey,
  jobSummary,
  type Change,
  type DeploymentStatus,
  type JobName,
  type JobSummary,
  type Registration,
  type Rows,
  type State,
} from '#libs/domain';

/** Only the rules can say what these rows mean, so they are read from the replica and not stored. */
type Unstored =
  | 'authority'
  | 'tombstones'
  | 'fleet'
  | 'members'
  | 'providers'
  | 'scheduler'
  | 'receipts'
  | 'inboxPosition'
  | 'imports'
  | 'format'
  | `acl${string}`;

/** What each table stores: the replica's rows, and the services inside its allocations. */
export interface Bodies extends Omit<Rows, Unstored> {
  services: Registration;
}
export type Table = keyof Bodies;

/** What is computed from the whole state and stored beside a row. */
export type Derived<Name extends Table> = Name extends 'jobs'
  ? JobSummary
  : Name extends 'deployments'
    ? DeploymentStatus
    : null;

/** A row's look-up columns. None of them changes while the row lives, so no row ever leaves a scope. */
export interface Lookups {
  /** What a prefix is matched against. */
  readonly name: string;
  /** Unique among the table's current rows. */
  readonly sortKey: string;
  readonly namespace?: string;
  readonly job?: string;
  readonly node?: string;
}

interface Layout<Name extends Table> {
  readonly sqlName: string;
  /** Its rows' names are their keys, so the primary key serves a search by prefix. */
  readonly isNamedByKey?: true;
  readonly lookups: (row: Bodies[Name]) => Lookups;
  readonly derive?: (state: State, row: Bodies[Name]) => Derived<Name>;
}

const INDEX_DIGITS = String(Number.MAX_SAFE_INTEGER).length;

function byName(name: string): Lookups {
  return { name, sortKey: name };
}

function byCreation(createIndex: number, name: string, tieBreak = name): Lookups {
  return { name, sortKey: `${String(createIndex).padStart(INDEX_DIGITS, '0')} ${tieBreak}` };
}

function inJob(row: JobName, { name, sortKey }: Lookups, node?: string): Lookups {
  return { name, sortKey, namespace: row.namespace, job: jobKey(row), node };
}

export const LAYOUTS: { readonly [Name in Table]: Layout<Name> } = {
  namespaces: { sqlName: 'drover_namespaces', lookups: (row) => byName(row.name) },
  pools: { sqlName: 'drover_pools', lookups: (row) => byName(row.name) },
  nodes: { sqlName: 'drover_nodes', lookups: (row) => byName(row.id) },
  jobs: {
    sqlName: 'drover_jobs',
    // A space sorts before all that a namespace's name may hold.
    lookups: ({ namespace, jobId }) => ({ name: jobId, sortKey: `${namespace} ${jobId}`, namespace }),
    derive: (state, job) => jobSummary(state, job),
  },
  jobVersions: {
    sqlName: 'drover_job_versions',
    lookups: (row) => inJob(row, byCreation(row.createIndex, row.jobId, `${jobKey(row)} ${row.version}`)),
  },
  allocations: {
    sqlName: 'drover_allocations',
    isNamedByKey: true,
    lookups: (row) => inJob(row, byCreation(row.createIndex, row.id), row.nodeId),
  },
  evaluations: {
    sqlName: 'drover_evaluations',
    isNamedByKey: true,
    lookups: (row) => inJob(row, byCreation(row.createIndex, row.id)),
  },
  deployments: {
    sqlName: 'drover_deployments',
    isNamedByKey: true,
    lookups: (row) => inJob(row, byCreation(row.createIndex, row.id)),
    derive: (state, deployment) => deploymentStatus(state, deployment),
  },
  drainOperations: { sqlName: 'drover_drain_operations', lookups: (row) => byCreation(row.createIndex, row.id) },
  rebalances: { sqlName: 'drover_rebalances', lookups: (row) => byCreation(row.createIndex, row.id) },
  variables: {
    sqlName: 'drover_variables',
    lookups: ({ namespace, path }) => ({ name: path, sortKey: `${namespace} ${path}`, namespace }),
  },
  services: {
    sqlName: 'drover_services',
    lookups: (row) => inJob(row, byCreation(row.createIndex, row.name, row.id), row.nodeId),
  },
};

export function derivedOf<Name extends Table>(state: State, table: Name, row: Bodies[Name]): unknown {
  return LAYOUTS[table].derive?.(state, row) ?? null;
}

export function isStored(change: Change): change is Exclude<Change, { table: Unstored }> {
  return Object.hasOwn(LAYOUTS, change.table);
}

export const POSITION_TABLE = 'drover_position';
export const SQL_TABLES = Object.values(LAYOUTS).map((layout) => layout.sqlName);

export const HISTORY_POSITION_TABLE = 'drover_history_position';
/** A row for each commit, with its entries and the rows that it changed. */
export const COMMITS_TABLE = 'drover_commits';
/** Which commits concern each subject. */
export const SUBJECTS_TABLE = 'drover_subjects';
export const HISTORY_TABLES = [HISTORY_POSITION_TABLE, COMMITS_TABLE, SUBJECTS_TABLE];

/** At three bytes a character, well under the 2,700 bytes that Postgres allows an index entry. */
const MAX_COLUMN_LENGTH = 640;
/** Printable ASCII, but for a quote or a backslash. */
const PLAIN = /^[ !#-[\]-~]*$/;

/** Any text as a look-up column holds it: with NUL and lone surrogates escaped, and a very long tail hashed. */
export function column(text: string): string {
  const escaped = PLAIN.test(text) ? text : JSON.stringify(text).slice(1, -1);
  if (escaped.length <= MAX_COLUMN_LENGTH) return escaped;
  const head = escaped.slice(0, MAX_COLUMN_LENGTH).replace(/[\ud800-\udbff]$/, '');
  return head + createHash('sha256').update(escaped).digest('hex');
}

const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** The reverse of `column`, but for a hashed tail. */
export function textOf(stored: string): string {
  return stored.replaceAll(/\\(?:u([\da-f]{4})|(.))/g, (_, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
}

/** The rows of a table that share the value of one column. */
export type Scope = readonly [column: 'key' | 'name' | 'job' | 'node', value: string];

/** What a blocking read waits on, and a written row wakes. */
export function watchKey(table: Table, scope?: Scope): string {
  return scope ? `${table} ${scope[0]} ${scope[1]}` : table;
}
