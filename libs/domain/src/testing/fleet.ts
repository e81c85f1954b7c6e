import { dueCalls } from '../fleet/calls.js';
import { wouldChange } from '../fleet/decide.js';
import type { Declaration, Member } from '../fleet/model.js';
import { parseFleet } from '../fleet/spec.js';
import { fleetStatus, type FleetStatus } from '../fleet/status.js';
import type { CommandOf } from '../state/commands.js';
import { oldestFirst } from '../state/order.js';
import { Cluster } from './cluster.js';

export const LATE_MS = 60_000;

export function declare(spec: object): Declaration {
  const parsed = parseFleet(spec);
  if (!parsed.ok) throw new Error(parsed.errors.join('; '));
  return parsed.declaration;
}

/** Pools by name and size. All join `default`, with room for ten of the tests' usual copies on each member. */
export function pools(sizes: Record<string, number>, fields: object = {}): object {
  return {
    NodePools: Object.entries(sizes).map(([Name, Replicas]) => ({ Name, Replicas, Joins: 'default', ...fields })),
  };
}

export function applyFleet(spec: object, force = false): CommandOf<'ApplyFleet'> {
  return { type: 'ApplyFleet', declaration: declare(spec), force };
}

/** A cluster with a provisioner and a provider, whose every move a test can make by itself. */
export class ManagedCluster extends Cluster {
  readonly machines = new Set<string>();

  /** Applies the spec, and takes the steps that need no provider. */
  apply(spec: object, force = false): void {
    this.send(applyFleet(spec, force));
    this.advance();
  }

  advance(): void {
    while (wouldChange(this.state, { type: 'AdvanceFleet' }, this.inputs)) this.send({ type: 'AdvanceFleet' });
  }

  begin({ id: memberId }: Member): void {
    this.send({ type: 'BeginCreate', memberId, lateMs: LATE_MS });
  }

  answer({ id: memberId }: Member, call: 'create' | 'delete', error: string | null = null): void {
    if (error === null) this.machines[call === 'create' ? 'add' : 'delete'](memberId);
    this.send({ type: 'ReportCall', memberId, call, error });
    this.advance();
  }

  boot({ id: memberId, shape }: Member, nodeId = `node of ${memberId}`): void {
    this.join(nodeId, { memberId, ...shape.resources });
    this.advance();
  }

  list(error: string | null = null): void {
    const asOf = { asOfIndex: this.state.position.index, asOfMs: this.nowMs };
    this.send({
      type: 'ReportListing',
      provider: 'process',
      ...asOf,
      machineIds: error ? [] : [...this.machines],
      error,
    });
    this.advance();
  }

  /** One round in which the provider does all that is asked of it. Returns whether anything was. */
  provide(): boolean {
    const calls = dueCalls(this.state, this.nowMs);
    for (const { call, member } of calls) {
      if (call === 'create') this.begin(member);
      this.answer(member, call);
      if (call === 'create') this.boot(member);
    }
    this.list();
    return calls.length > 0;
  }

  /** The provider and the nodes do as they are told, until nothing is left to do. */
  complete(): void {
    do {
      this.converge();
      this.advance();
    } while (this.provide() || this.stopping().length > 0 || this.live().some(({ status }) => status === 'pending'));
  }

  members(pool: string): Member[] {
    return this.state.membersByPool.get(pool).sort(oldestFirst);
  }

  status(): FleetStatus {
    return fleetStatus(this.state, this.nowMs);
  }

  /** Each listed pool but an empty `default`, with its members' statuses, sorted. */
  overview(): Record<string, string[]> {
    const listed = this.status().pools.filter(({ name, members }) => name !== 'default' || members.length > 0);
    return Object.fromEntries(listed.map(({ name, members }) => [name, members.map(({ status }) => status).sort()]));
  }

  reasons(pool: string): string[] {
    return this.status().pools.flatMap(({ name, members }) =>
      name === pool ? members.map(({ reason }) => reason) : [],
    );
  }
}
