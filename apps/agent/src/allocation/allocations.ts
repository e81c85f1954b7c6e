import { timeOfDayMs } from '#libs/clock';
import { nsToMs, type Assignment, type JobDocument } from '#libs/domain';
import { Alarm } from '../alarm.js';
import type { Store, StoredAllocation } from '../store/store.js';
import { AllocationRunner } from './allocation-runner.js';
import { orderOf } from './order.js';
import type { Surroundings } from './surroundings.js';

export interface Assigned {
  readonly assignment: Assignment;
  readonly job: JobDocument;
}

/** All the allocations of this node. */
export class Allocations {
  private readonly runners = new Map<string, AllocationRunner>();
  /** The log no longer has these. Each is deleted once it has ended. */
  private readonly dropped = new Set<AllocationRunner>();
  private readonly deletions = new Set<Promise<void>>();
  private readonly around: Surroundings;
  private outOfReachSinceMs = Infinity;
  private readonly outOfReachAlarm = new Alarm(() => this.stopThoseOutOfReach());

  constructor(
    private readonly store: Store,
    around: Omit<Surroundings, 'find' | 'obstacleTo' | 'onEnded'>,
  ) {
    this.around = {
      ...around,
      find: (allocId) => this.get(allocId),
      obstacleTo: (runner) => this.obstacleTo(runner),
      onEnded: (runner) => this.onEnded(runner),
    };
  }

  /** Takes over what an earlier agent left. */
  async adopt(): Promise<void> {
    const runners = (await this.store.allocations()).map((stored) => this.add(stored));
    await Promise.all(runners.flatMap((runner) => runner.tasks.map((task) => task.adopt())));
    for (const runner of runners) runner.start();
    await Promise.allSettled(runners.map((runner) => runner.stored()));
  }

  get(allocId: string): AllocationRunner | undefined {
    return this.runners.get(allocId);
  }

  ids(): string[] {
    return [...this.runners.keys()];
  }

  /** Those that may still hold something of a driver's. */
  liveIds(): string[] {
    return [...this.runners.values()].filter((runner) => !runner.isOver).map((runner) => runner.id);
  }

  /** Stops come first, so that a new allocation knows whom it must wait for. */
  apply(assigned: readonly Assigned[], removedIds: readonly string[]): void {
    for (const allocId of removedIds) this.drop(allocId);
    const fresh = assigned.filter(({ assignment }) => !this.runners.has(assignment.allocId));
    for (const { assignment, job } of assigned) this.get(assignment.allocId)?.update(orderOf(assignment, job));
    for (const { assignment, job } of fresh) {
      const store = this.store.allocation(assignment.allocId);
      const runner = this.add({ store, order: orderOf(assignment, job), progress: undefined });
      runner.confirmed = true;
      runner.start();
    }
  }

  /** Infinity while the API is within reach. */
  setOutOfReachSince(sinceMs: number): void {
    this.outOfReachSinceMs = sinceMs;
    this.stopThoseOutOfReach();
  }

  /** Leaves the tasks running. */
  async close(): Promise<void> {
    this.outOfReachAlarm.clear();
    await Promise.all([...this.runners.values()].map((runner) => runner.close()));
    await Promise.all(this.deletions);
  }

  private add(stored: StoredAllocation): AllocationRunner {
    const runner = new AllocationRunner(stored, this.around);
    this.runners.set(runner.id, runner);
    return runner;
  }

  private drop(allocId: string): void {
    const runner = this.get(allocId);
    if (!runner) return;
    this.dropped.add(runner);
    if (runner.isOver) this.delete(runner);
    else runner.stop('told');
  }

  private onEnded(ended: AllocationRunner): void {
    if (this.dropped.has(ended)) this.delete(ended);
    const freesPorts = ended.assignment.ports.length > 0;
    for (const runner of this.runners.values()) if (freesPorts || runner.awaitsDisk) runner.wakeup.notify();
  }

  private delete(runner: AllocationRunner): void {
    this.dropped.delete(runner);
    this.runners.delete(runner.id);
    this.around.outbox.forget(runner.id);
    const deletion = runner
      .close()
      .then(() => runner.store.remove())
      .catch((error: unknown) => runner.logger.warn({ err: error }, "Cannot delete an allocation's directory"))
      .finally(() => this.deletions.delete(deletion));
    this.deletions.add(deletion);
  }

  /** The log frees the ports of an allocation that it has given up for lost, which this node may still be stopping. */
  private obstacleTo({ assignment }: AllocationRunner): string | undefined {
    const wanted = new Set(assignment.ports.map((port) => port.value));
    if (wanted.size === 0) return undefined;
    for (const other of this.runners.values()) {
      if (!(other.stopCause || other.hasEnded) || other.isOver || other.id === assignment.allocId) continue;
      const held = other.assignment.ports.find((port) => wanted.has(port.value));
      if (held) return `allocation ${other.id.slice(0, 8)} to stop and free port ${held.value}`;
    }
    return undefined;
  }

  private stopThoseOutOfReach(): void {
    let nextMs = Infinity;
    for (const runner of this.runners.values()) {
      const afterNs = runner.context.group.Disconnect?.StopOnClientAfter;
      const dueMs = afterNs ? this.outOfReachSinceMs + nsToMs(afterNs) : Infinity;
      if (dueMs <= timeOfDayMs()) runner.stop('out-of-reach');
      else nextMs = Math.min(nextMs, dueMs);
    }
    this.outOfReachAlarm.set(nextMs);
  }
}
