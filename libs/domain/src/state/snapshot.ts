import { z } from 'zod';
import { aclBootstrapSchema, aclTombstoneSchema, policySchema, roleSchema, tokenSchema } from '../acl/model.js';
import { allocationSchema } from '../allocation/model.js';
import { deploymentSchema } from '../deployment/model.js';
import { drainOperationSchema } from '../drain/model.js';
import { evaluationSchema } from '../evaluation/model.js';
import { fleetSchema, memberSchema, providerSchema } from '../fleet/model.js';
import { formatSchema } from '../format/model.js';
import { importedSchema } from '../import/model.js';
import { inboxPositionSchema, receiptSchema } from '../inbox/model.js';
import { jobSchema, jobVersionSchema } from '../job/model.js';
import { namespaceSchema } from '../namespace/model.js';
import { nodeSchema } from '../node/model.js';
import { poolSchema } from '../pool/model.js';
import { rebalanceSchema } from '../rebalance/model.js';
import { authoritySchema, tombstoneSchema } from '../region/model.js';
import { schedulerSchema } from '../scheduler/model.js';
import { decode } from '../schema/decode.js';
import { id, instant, whole } from '../schema/fields.js';
import { DecodeError, family, record, type Family, type RecordKind } from '../schema/versioned.js';
import { variableSchema } from '../variable/model.js';
import { State, type Position, type Rows, type TableName, type Tables } from './state.js';

export const rowSchemas: { readonly [Name in TableName]: z.ZodType<Rows[Name]> } = {
  namespaces: namespaceSchema,
  pools: poolSchema,
  nodes: nodeSchema,
  jobs: jobSchema,
  jobVersions: jobVersionSchema,
  allocations: allocationSchema,
  evaluations: evaluationSchema,
  deployments: deploymentSchema,
  drainOperations: drainOperationSchema,
  rebalances: rebalanceSchema,
  authority: authoritySchema,
  tombstones: tombstoneSchema,
  fleet: fleetSchema,
  members: memberSchema,
  providers: providerSchema,
  scheduler: schedulerSchema,
  variables: variableSchema,
  receipts: receiptSchema,
  inboxPosition: inboxPositionSchema,
  imports: importedSchema,
  format: formatSchema,
  aclBootstrap: aclBootstrapSchema,
  aclPolicies: policySchema,
  aclRoles: roleSchema,
  aclTokens: tokenSchema,
  aclTombstones: aclTombstoneSchema,
};

export const TABLE_NAMES = Object.keys(rowSchemas) as TableName[];

type RowLine<Names extends TableName = TableName> = { [Name in Names]: { type: Name; row: Rows[Name] } }[Names];
type Line = RowLine | ({ type: 'position' } & Position) | { type: 'answered'; commandId: string; expiry: number };

const lines: Family<Line> = family('snapshot line', [
  record('position', 1, {
    logId: id.nullable(),
    epoch: whole,
    writer: z.object({ instance: id, nonce: id }).nullable(),
    index: whole,
    timeMs: instant,
  }),
  record('answered', 1, { commandId: id, expiry: instant }),
  ...TABLE_NAMES.map((name) => record(name, 1, { row: rowSchemas[name] }) as RecordKind<RowLine>),
]);

/** A state at one moment. Taking it copies only references, and it stays true while the state moves on. */
export type StateImage = readonly Line[];

export function captureState(state: State): StateImage {
  const tables: Tables = state;
  const rowsOf = <Name extends TableName>(type: Name): RowLine<Name>[] =>
    tables[type].all().map((row) => ({ type, row }));
  return [
    { type: 'position', ...state.position },
    ...[...state.answered].map(([commandId, expiry]): Line => ({ type: 'answered', commandId, expiry })),
    ...TABLE_NAMES.flatMap(rowsOf),
  ];
}

/** One line of JSON at a time, so that the caller can pause between them. */
export function* encodeImage(image: StateImage, level?: number): Iterable<string> {
  for (const line of image) yield JSON.stringify(lines.stamp(line, level));
}

/** Adds one of `encodeImage`'s lines to a state that began empty. Throws `DecodeError`. */
export function restoreLine(state: State, text: string): void {
  load(state, decode(lines.schema, text));
}

/** A row as a database holds it: a snapshot's line, so that one version covers both. */
export function encodeRow<Name extends TableName>(type: Name, row: Rows[Name], level?: number): string {
  const line: RowLine<Name> = { type, row };
  return JSON.stringify(lines.stamp(line as RowLine, level));
}

export function decodeRow<Name extends TableName>(type: Name, text: string): Rows[Name] {
  const line: Line = decode(lines.schema, text);
  if (line.type !== type) throw new DecodeError(`A row of ${type} was expected, and this is one of ${line.type}.`);
  return (line as RowLine<Name>).row;
}

/** A state that starts equal, shares the rows, and changes apart. */
export function forkState(state: State): State {
  const fork = new State();
  for (const line of captureState(state)) load(fork, line);
  return fork;
}

function load(state: State, line: Line): void {
  if (line.type === 'position') {
    const { logId, epoch, writer, index, timeMs } = line;
    state.position = { logId, epoch, writer, index, timeMs };
  } else if (line.type === 'answered') {
    state.answered.set(line.commandId, line.expiry);
  } else {
    loadRow(state, line);
  }
}

function loadRow<Name extends TableName>(tables: Tables, { type, row }: RowLine<Name>): void {
  tables[type].restore(tables[type].keyOf(row), row);
}
