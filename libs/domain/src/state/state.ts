import { aclKey, type AclBootstrap, type AclTombstone, type Policy, type Role, type Token } from '../acl/model.js';
import { hasEnded, type Allocation, type Port } from '../allocation/model.js';
import type { Deployment } from '../deployment/model.js';
import type { DrainOperation } from '../drain/model.js';
import { isOpen, type Evaluation } from '../evaluation/model.js';
import { isFormer, type Fleet, type Member, type Provider } from '../fleet/model.js';
import type { Format } from '../format/model.js';
import type { Imported } from '../import/model.js';
import { isForeign } from '../inbox/foreign-node.js';
import type { InboxPosition, Receipt } from '../inbox/model.js';
import { groupKey, jobKey, versionKey, type Job, type JobVersion } from '../job/model.js';
import { isLauncher, runsOnEveryNode } from '../jobspec/index.js';
import type { Namespace } from '../namespace/model.js';
import type { Node } from '../node/model.js';
import type { Pool } from '../pool/model.js';
import type { Rebalance } from '../rebalance/model.js';
import { ONLY, sharedKey, type Authority, type Tombstone } from '../region/model.js';
import type { Scheduler } from '../scheduler/model.js';
import { variableKey, type Variable } from '../variable/model.js';
import { Answered } from './answered.js';
import { Capacities } from './capacity.js';
import { Table, type RowChange } from './table.js';
import { Usage } from './usage.js';

export interface Rows {
  namespaces: Namespace;
  pools: Pool;
  nodes: Node;
  jobs: Job;
  jobVersions: JobVersion;
  allocations: Allocation;
  evaluations: Evaluation;
  deployments: Deployment;
  drainOperations: DrainOperation;
  rebalances: Rebalance;
  authority: Authority;
  tombstones: Tombstone;
  fleet: Fleet;
  members: Member;
  providers: Provider;
  scheduler: Scheduler;
  variables: Variable;
  receipts: Receipt;
  inboxPosition: InboxPosition;
  imports: Imported;
  format: Format;
  aclBootstrap: AclBootstrap;
  aclPolicies: Policy;
  aclRoles: Role;
  aclTokens: Token;
  aclTombstones: AclTombstone;
}
export type TableName = keyof Rows;
export type Tables = { readonly [Name in TableName]: Table<Name, Rows[Name]> };
export type Change<Names extends TableName = TableName> = { [Name in Names]: RowChange<Name, Rows[Name]> }[Names];

/** How far into which log a state has come, and who may write next. */
export interface Position {
  /** Null before the log's first record. */
  readonly logId: string | null;
  readonly epoch: number;
  /** The takeover that began this epoch. */
  readonly writer: { readonly instance: string; readonly nonce: string } | null;
  readonly index: number;
  readonly timeMs: number;
}

/** The commit that an event belongs to: all that applying it may know of time. */
export interface Moment {
  readonly index: number;
  readonly timeMs: number;
}

export function portKey(port: Pick<Port, 'static' | 'value'>): string {
  return `${port.static ? 'static' : 'dynamic'}:${port.value}`;
}

function revert<Name extends TableName>(tables: Tables, change: Change<Name>): void {
  tables[change.table].restore(change.key, change.before);
}

function repeat<Name extends TableName>(tables: Tables, change: Change<Name>): void {
  tables[change.table].restore(change.key, change.after);
}

/** One region, as of one commit. Only `evolve` changes its tables. */
export class State implements Tables {
  position: Position = { logId: null, epoch: 0, writer: null, index: 0, timeMs: 0 };
  readonly answered = new Answered();
  private journal: Change[] | null = null;

  readonly namespaces = this.table('namespaces', (namespace) => namespace.name);
  readonly pools = this.table('pools', (pool) => pool.name);
  readonly nodes = this.table('nodes', (node) => node.id);
  readonly jobs = this.table('jobs', jobKey);
  readonly jobVersions = this.table('jobVersions', (version) => versionKey(version, version.version));
  readonly allocations = this.table('allocations', (alloc) => alloc.id);
  readonly evaluations = this.table('evaluations', (evaluation) => evaluation.id);
  readonly deployments = this.table('deployments', (deployment) => deployment.id);
  readonly drainOperations = this.table('drainOperations', (operation) => operation.id);
  readonly rebalances = this.table('rebalances', (rebalance) => rebalance.id);
  readonly authority = this.table('authority', () => ONLY);
  readonly tombstones = this.table('tombstones', sharedKey);
  readonly fleet = this.table('fleet', () => ONLY);
  readonly members = this.table('members', (member) => member.id);
  readonly providers = this.table('providers', (provider) => provider.name);
  readonly scheduler = this.table('scheduler', () => ONLY);
  readonly variables = this.table('variables', variableKey);
  readonly receipts = this.table('receipts', (receipt) => receipt.key);
  readonly inboxPosition = this.table('inboxPosition', () => ONLY);
  readonly imports = this.table('imports', (imported) => imported.key);
  readonly format = this.table('format', (row) => row.id);
  readonly aclBootstrap = this.table('aclBootstrap', () => ONLY);
  readonly aclPolicies = this.table('aclPolicies', (policy) => policy.name);
  readonly aclRoles = this.table('aclRoles', (role) => role.id);
  readonly aclTokens = this.table('aclTokens', (token) => token.accessorId);
  readonly aclTombstones = this.table('aclTombstones', aclKey);

  readonly nodesByPool = this.nodes.groupBy((node) => [node.pool]);
  readonly nodesByCondition = this.nodes.groupBy((node) => (node.drain ? [node.status, 'draining'] : [node.status]));
  readonly foreignNodesByStatus = this.nodes.groupBy((node) => (isForeign(node) ? [node.status] : []));
  readonly jobsByParent = this.jobs.groupBy(({ namespace, parent }) =>
    parent ? [jobKey({ namespace, ...parent })] : [],
  );
  readonly versionsByJob = this.jobVersions.groupBy((version) => [jobKey(version)]);
  readonly systemVersionsByJob = this.jobVersions.groupBy((version) =>
    runsOnEveryNode(version.job.spec.Type) && !isLauncher(version.job.spec) ? [jobKey(version)] : [],
  );
  /** By name, so it includes those of an earlier, purged job. */
  readonly allocationsByJob = this.allocations.fileUnder(jobKey);
  readonly allocationsByGroup = this.allocations.fileUnder((alloc) => groupKey(alloc, alloc.group));
  readonly allocationsByNode = this.allocations.fileUnder((alloc) => alloc.nodeId);
  readonly allocationsByAwaited = this.allocations.groupBy((alloc) => alloc.waitsFor);
  /** Lost allocations count: their tasks may still run, beside another agent on the same host. */
  readonly allocationsByPort = this.allocations.groupBy((alloc) =>
    !hasEnded(alloc) || alloc.status === 'lost' ? alloc.ports.map(portKey) : [],
  );
  readonly usage: Usage = this.allocations.keep(new Usage((nodeId) => this.capacities.recount(nodeId)));
  readonly capacities: Capacities = this.nodes.keep(new Capacities((nodeId) => this.usage.of(nodeId)));
  readonly openEvaluationsByJob = this.evaluations.groupBy((evaluation) =>
    isOpen(evaluation) ? [jobKey(evaluation)] : [],
  );
  readonly blockedEvaluationsByJob = this.evaluations.groupBy((evaluation) =>
    evaluation.status === 'blocked' ? [jobKey(evaluation)] : [],
  );
  readonly drainOperationsByStatus = this.drainOperations.groupBy((operation) => [operation.status]);
  readonly rebalancesByStatus = this.rebalances.groupBy((rebalance) => [rebalance.status]);
  readonly nodesByMember = this.nodes.groupBy(({ memberId }) => (memberId === null ? [] : [memberId]));
  readonly membersByPool = this.members.groupBy((member) => (isFormer(member) ? [] : [member.pool]));
  readonly formerMembersByPool = this.members.groupBy((member) => (isFormer(member) ? [member.pool] : []));
  readonly variablesByNamespace = this.variables.groupBy((variable) => [variable.namespace]);
  readonly membersByPhase = this.members.groupBy((member) => [member.phase]);
  readonly aclRolesByName = this.aclRoles.groupBy((role) => [role.name]);
  readonly aclTokensBySecret = this.aclTokens.groupBy((token) => [token.secretHash]);

  /** Runs `work` and returns what it changed, in order. If it throws, nothing has changed. */
  track(work: () => void): Change[] {
    const outer = this.journal;
    const changes: Change[] = (this.journal = []);
    try {
      work();
    } catch (error) {
      this.undo(changes);
      throw error;
    } finally {
      this.journal = outer;
    }
    if (outer) for (const change of changes) outer.push(change);
    return changes;
  }

  /** Runs `work` and then undoes whatever it changed. */
  tentatively<T>(work: () => T): T {
    const outer = this.journal;
    const changes: Change[] = (this.journal = []);
    try {
      return work();
    } finally {
      this.undo(changes);
      this.journal = outer;
    }
  }

  /** Makes the changes that an equal state has tracked. The two then share the new rows. */
  redo(changes: readonly Change[]): void {
    for (const change of changes) repeat(this, change);
  }

  private undo(changes: readonly Change[]): void {
    for (const change of changes.toReversed()) revert(this, change);
  }

  private table<Name extends TableName>(name: Name, keyOf: (row: Rows[Name]) => string): Table<Name, Rows[Name]> {
    return new Table(name, keyOf, (change) => this.journal?.push(change as Change));
  }
}
