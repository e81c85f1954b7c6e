import { priorityOf, ROUTINE, type Cause, type State } from '#libs/domain';

/** The jobs that need a look, now or at a time. It is rebuilt from the state at each takeover. */
export class Agenda {
  private readonly causes = new Map<string, Cause>();
  /** By priority, each in the order in which they were marked. */
  private readonly queues = new Map<number, Set<string>>();
  private readonly alarms = new Map<string, number>();

  constructor(private readonly state: State) {}

  get isEmpty(): boolean {
    return this.causes.size === 0;
  }

  mark(key: string, cause: Cause): void {
    const known = this.causes.get(key);
    if ((known ?? ROUTINE) === ROUTINE) this.causes.set(key, cause);
    if (known) return;
    const priority = priorityOf(this.state, key);
    this.queues.set(priority, (this.queues.get(priority) ?? new Set<string>()).add(key));
  }

  setAlarm(key: string, atMs: number | null): void {
    if (atMs === null) this.alarms.delete(key);
    else this.alarms.set(key, atMs);
  }

  ringAlarms(nowMs: number): void {
    for (const [key, atMs] of this.alarms) {
      if (atMs > nowMs) continue;
      this.alarms.delete(key);
      this.mark(key, ROUTINE);
    }
  }

  take(): { key: string; cause: Cause } | undefined {
    const priority = Math.max(...this.queues.keys());
    const queue = this.queues.get(priority);
    const [key] = queue ?? [];
    if (!queue || key === undefined) return undefined;
    queue.delete(key);
    if (queue.size === 0) this.queues.delete(priority);
    const cause = this.causes.get(key) ?? ROUTINE;
    this.causes.delete(key);
    return { key, cause };
  }
}
