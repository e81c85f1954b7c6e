import {
  assignmentOf,
  groupOf,
  versionOf,
  type AllocationReport,
  type Assignment,
  type NodeProfile,
  type State,
} from '#libs/domain';
import { temperOf, type Temper } from './jobs.js';
import type { Surroundings } from './surroundings.js';

interface Task {
  assignment: Assignment;
  report: AllocationReport;
  readonly temper: Temper;
  readonly batch: boolean;
  stopping: boolean;
}

function isOver({ report }: Task): boolean {
  return report.status === 'complete' || report.status === 'failed';
}

/** A simulated agent and its tasks. They run on while it is out of reach. */
export class Machine {
  /** When it was last out of reach; infinite while it is. */
  cutOffUntilMs = 0;
  private readonly tasks = new Map<string, Task>();

  constructor(
    private readonly world: Surroundings,
    readonly id: string,
    public profile: NodeProfile,
    private readonly onNews: (machine: Machine) => void,
  ) {}

  get reachable(): boolean {
    return this.world.clock.nowMs >= this.cutOffUntilMs;
  }

  /** The allocations that really have a process here. */
  running(): string[] {
    return [...this.tasks].filter(([, task]) => !isOver(task)).map(([id]) => id);
  }

  reportsAfter(state: State): AllocationReport[] {
    const reports = [...this.tasks.values()].map(({ report }) => report);
    return reports.filter(({ allocId, seq }) => seq > (state.allocations.get(allocId)?.reportSeq ?? Infinity));
  }

  assign(state: State): void {
    for (const [id, task] of this.tasks) {
      if (state.allocations.get(id)) continue;
      if (isOver(task)) this.tasks.delete(id);
      else this.stop(task);
    }
    for (const alloc of state.allocationsByNode.get(this.id).sort((a, b) => (a.id < b.id ? -1 : 1))) {
      const assignment = assignmentOf(state, alloc);
      if (!assignment) continue;
      const task = this.tasks.get(alloc.id);
      if (task) this.follow(task, assignment);
      else
        this.start(
          assignment,
          temperOf(groupOf(versionOf(state, alloc).job.spec, alloc.group)),
          alloc.jobType.endsWith('batch'),
        );
    }
  }

  /** One task crashes, or fails its checks for a while. */
  misbehave(): void {
    const { random, clock } = this.world;
    const task = random.any([...this.tasks.values()].filter(({ report }) => report.status === 'running'));
    if (!task) return;
    if (random.chance(0.6)) return this.update(task, { status: 'failed', serving: false });
    this.update(task, { serving: false });
    clock.after(random.between(500, 15_000), () => this.serve(task));
  }

  private start(assignment: Assignment, temper: Temper, batch: boolean): void {
    const { clock, random } = this.world;
    const { allocId, reportSeq: seq } = assignment;
    const blank = { description: '', serving: false, health: null, tasks: [], services: [] };
    const task: Task = {
      assignment,
      report: { allocId, seq, status: 'pending', ...blank },
      temper,
      batch,
      stopping: false,
    };
    this.tasks.set(allocId, task);
    if (assignment.desired === 'stop') return this.update(task, { status: 'complete' });
    this.watchDeadline(task);
    clock.after(random.between(20, 1500), () => {
      if (task.stopping) return;
      if (temper === 'sick') this.update(task, { status: 'running' });
      else this.serve(task);
      // Nothing crashes once the storm is over, or the cluster would never come to rest.
      if (temper === 'crashing' && this.world.stormy) {
        clock.after(random.between(100, 6000), () => this.update(task, { status: 'failed', serving: false }));
      }
      if (batch)
        clock.after(random.between(500, 30_000), () => this.update(task, { status: 'complete', serving: false }));
    });
  }

  private follow(task: Task, assignment: Assignment): void {
    const newRound = assignment.healthWatch?.round !== task.assignment.healthWatch?.round;
    task.assignment = assignment;
    if (assignment.desired === 'stop') return this.stop(task);
    if (!newRound) return;
    this.watchDeadline(task);
    this.watchHealth(task);
  }

  private stop(task: Task): void {
    if (task.stopping || isOver(task)) return;
    const { clock, random } = this.world;
    task.stopping = true;
    const exitMs = random.chance(0.2) ? random.between(3000, 20_000) : random.between(10, 500);
    clock.after(exitMs, () => this.update(task, { status: 'complete', serving: false }));
  }

  private serve(task: Task): void {
    if (task.stopping || task.temper === 'sick') return;
    this.update(task, { status: 'running', serving: true });
    this.watchHealth(task);
  }

  private watchHealth(task: Task): void {
    const watch = task.assignment.healthWatch;
    if (!watch || watch.check === 'manual') return;
    this.world.clock.after(watch.minHealthyMs, () => {
      const current = task.assignment.healthWatch?.round === watch.round;
      if (current && task.report.serving) this.update(task, { health: { round: watch.round, healthy: true } });
    });
  }

  private watchDeadline(task: Task): void {
    const watch = task.assignment.healthWatch;
    if (!watch || watch.check === 'manual') return;
    this.world.clock.after(watch.deadlineMs, () => {
      const undecided = task.assignment.healthWatch?.round === watch.round && task.report.health?.round !== watch.round;
      if (undecided) this.update(task, { health: { round: watch.round, healthy: false } });
    });
  }

  private update(task: Task, patch: Partial<AllocationReport>): void {
    if (isOver(task)) return;
    task.report = { ...task.report, ...patch, seq: task.report.seq + 1 };
    this.onNews(this);
  }
}
