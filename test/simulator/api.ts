import { API_SIGNAL_INTERVAL_MS, isInTouch, type Applied } from '#libs/domain';
import type { Machine } from './machine.js';
import { Service } from './services.js';
import type { Surroundings } from './surroundings.js';
import type { Topics } from './topics.js';

type Link = 'registering' | 'open' | 'reporting';

/** The API's part towards agents: it registers them, hands out assignments, and passes reports and heartbeats on. */
export class Api extends Service {
  private readonly links = new Map<Machine, Link>();

  constructor(
    world: Surroundings,
    topics: Topics,
    private readonly machines: readonly Machine[],
  ) {
    super(world, topics);
    this.process.every(API_SIGNAL_INTERVAL_MS, () => this.tick());
  }

  report(machine: Machine): void {
    if (!machine.reachable) this.hangUp(machine);
    if (this.links.get(machine) !== 'open' || !this.process.alive) return;
    const reports = machine.reportsAfter(this.replica.state);
    if (reports.length === 0) return;
    this.links.set(machine, 'reporting');
    this.send({ type: 'ReportAllocations', nodes: [{ nodeId: machine.id, reports }] }, machine.id, () => {
      if (this.links.get(machine) === 'reporting') this.links.set(machine, 'open');
      this.report(machine);
    });
  }

  /** Makes the machine register again. */
  hangUp(machine: Machine): void {
    this.links.delete(machine);
  }

  protected override onCommits(batch: readonly Applied[]): void {
    const touched = new Set<string>();
    for (const { changes } of batch) {
      for (const { table, before, after } of changes)
        if (table === 'allocations') touched.add((after ?? before)?.nodeId ?? '');
    }
    for (const [machine, link] of this.links) {
      if (link === 'registering' || !touched.has(machine.id)) continue;
      // A connection that loses a message is broken, even if the outage ends before the next tick would notice.
      if (machine.reachable) machine.assign(this.replica.state);
      else this.hangUp(machine);
    }
  }

  private tick(): void {
    const heard = this.machines.filter((machine) => machine.reachable && !this.topics.isDown);
    for (const [machine, link] of this.links) {
      const node = this.replica.state.nodes.get(machine.id);
      const disowned = link !== 'registering' && !(node && isInTouch(node));
      if (disowned || !heard.includes(machine)) this.hangUp(machine);
    }
    for (const machine of heard) if (!this.links.has(machine)) this.register(machine);
    this.topics.signal({ type: 'NodesHeard', nodeIds: heard.map(({ id }) => id) });
  }

  private register(machine: Machine): void {
    const { id: nodeId, profile } = machine;
    const reports = machine.reportsAfter(this.replica.state);
    this.links.set(machine, 'registering');
    this.send(
      { type: 'RegisterNode', nodeId, secretHash: `secret of ${nodeId}`, profile, reports },
      nodeId,
      (result) => {
        if (this.links.get(machine) !== 'registering') return;
        // Another machine took the id after a purge, and an agent gives up on such a refusal.
        if (result?.ok === false && result.code === 'forbidden') machine.cutOffUntilMs = Infinity;
        if (!result?.ok || !machine.reachable) return this.hangUp(machine);
        this.links.set(machine, 'open');
        machine.assign(this.replica.state);
        this.report(machine);
      },
    );
  }
}
