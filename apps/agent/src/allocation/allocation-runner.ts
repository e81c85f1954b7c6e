import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import type { Question, Reply } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import { endingOf, isPoststop, nextJudgementMs } from '#libs/domain';
import type { AllocationContext, AllocationReport, Assignment, HealthProgress } from '#libs/domain';
import { Alarm } from '../alarm.js';
import { AllocationServices } from '../checks/allocation-services.js';
import type { Drivers } from '../drivers/index.js';
import type { AllocationStore } from '../store/allocation-store.js';
import type { Order, Progress, StopCause } from '../store/records.js';
import type { StoredAllocation } from '../store/store.js';
import { checkHostOf } from './check-host.js';
import { observe } from './observe.js';
import { contextOf } from './order.js';
import type { Surroundings } from './surroundings.js';
import { takeOverDisk } from './take-over-disk.js';
import type { TaskHost } from './task-host.js';
import { noted, received, toldToRestart, toldToStop } from './task-record.js';
import { TaskRunner } from './task-runner.js';
import { Wakeup } from './wakeup.js';

/** After a write to the store has failed. */
const STORE_RETRY_MS = 2000;

/** Runs one allocation's tasks and checks, and turns what they do into reports. */
export class AllocationRunner implements TaskHost {
  readonly store: AllocationStore;
  readonly drivers: Drivers;
  readonly logger: Logger;
  readonly wakeup: Wakeup;
  readonly tasks: readonly TaskRunner[];
  readonly services: AllocationServices;
  context: AllocationContext;
  stopCause: StopCause | null;
  confirmed = false;
  /** It has ended, and holds nothing but its files. */
  isOver = false;

  private order: Order;
  private orderIsStored: boolean;
  private health: HealthProgress | null;
  private diskFrom: Progress['diskFrom'];
  private seq: number;
  private lastReported: string | undefined;
  private storing: Promise<unknown> = Promise.resolve();
  private isStarted = false;
  private living: Promise<unknown> = Promise.resolve();
  private tearingDown: Promise<void> | undefined;
  private readonly closing = new AbortController();
  private readonly alarm = new Alarm(() => this.refresh());

  constructor(
    { store, order, progress }: StoredAllocation,
    private readonly around: Surroundings,
  ) {
    setMaxListeners(0, this.closing.signal); // One for each task that waits.
    this.store = store;
    this.drivers = around.node.drivers;
    this.order = order;
    this.orderIsStored = progress !== undefined;
    this.logger = around.logger.child({ allocId: this.id, job: order.job.spec.ID });
    this.wakeup = new Wakeup(this.closing.signal);
    this.context = contextOf(order, this.around.node, this.store.directory);
    this.stopCause = progress?.stopCause ?? null;
    this.health = progress?.health ?? null;
    this.seq = progress?.seq ?? order.assignment.reportSeq;
    // One that has reported before, but is new here, was forgotten by this node and has had its data.
    this.diskFrom = progress ? progress.diskFrom : this.seq === 0 ? order.assignment.diskFrom : null;
    const records = progress?.tasks ?? this.context.group.Tasks.map((task) => received(task.Name));
    this.tasks = records.map((record) => new TaskRunner(record, this));
    this.services = new AllocationServices(progress?.checks ?? [], checkHostOf(this));
    // The log may well hold its last report already.
    if (this.hasEnded) this.lastReported = JSON.stringify(this.observe());
  }

  get id(): string {
    return this.order.assignment.allocId;
  }

  get assignment(): Assignment {
    return this.order.assignment;
  }

  get hasEnded(): boolean {
    return this.tasks.every((task) => task.record.state.state === 'dead');
  }

  get hasEverRun(): boolean {
    return this.tasks.some((task) => task.state.startedAtMs !== null);
  }

  get awaitsDisk(): boolean {
    return this.diskFrom !== null;
  }

  get skipsShutdownDelay(): boolean {
    return this.assignment.skipShutdownDelay;
  }

  start(): void {
    this.isStarted = true;
    this.defineServices();
    if (this.assignment.desired === 'stop') this.stop('told');
    this.refresh();
    this.living = Promise.all([this.inheritDisk(), ...this.tasks.map((task) => task.live())]);
  }

  /** Takes the log's latest word. A change that could not be made in place comes as a new allocation instead. */
  update(order: Order): void {
    this.confirmed = true;
    const { reportSeq } = order.assignment;
    if (reportSeq > this.seq) [this.seq, this.lastReported] = [reportSeq, undefined];
    if (JSON.stringify({ ...this.assignment, reportSeq }) !== JSON.stringify(order.assignment)) {
      [this.order, this.orderIsStored, this.context] = [
        order,
        false,
        contextOf(order, this.around.node, this.store.directory),
      ];
      this.defineServices();
      this.applyLogLimits();
    }
    if (order.assignment.desired === 'stop') this.stop('told');
    this.refresh();
  }

  stop(cause: StopCause): void {
    if (this.stopCause || this.hasEnded) return;
    this.stopCause = cause;
    for (const task of this.tasks) if (!isPoststop(task.spec)) task.record = toldToStop(task.record, cause);
    this.refresh();
  }

  /** Lets go of the tasks, which run on. */
  async close(): Promise<void> {
    this.closing.abort();
    this.alarm.clear();
    this.services.close();
    await this.living;
    await this.tearingDown;
    await this.store.settled();
  }

  ask(question: Question, abort: AbortSignal): Promise<Reply> {
    return this.around.questions.ask(this.id, question, abort);
  }

  defineServices(): void {
    const surroundings = this.tasks.map(
      ({ name, templates, record }) =>
        [name, { templateEnvironment: templates.environment, address: record.run?.address ?? null }] as const,
    );
    this.services.define(this.context, new Map(surroundings));
    if (this.services.fault) this.logger.error({ err: this.services.fault }, 'Its services stay as they were');
  }

  checkServices(): void {
    if (this.services.fault) throw this.services.fault;
  }

  obstacle(): string | undefined {
    return this.around.obstacleTo(this);
  }

  refresh(): void {
    if (this.closing.signal.aborted || !this.isStarted) return;
    const ending = this.stopCause || this.hasEnded ? null : endingOf(this.tasks);
    if (ending) return this.stop(ending);
    const observed = this.observe();
    const text = JSON.stringify(observed);
    if (text !== this.lastReported) [this.seq, this.lastReported] = [this.seq + 1, text];
    const report = { ...observed, seq: this.seq };
    this.alarm.set(
      this.stopCause || this.hasEnded ? Infinity : nextJudgementMs(this.assignment.healthWatch, this.health),
    );

    // Stored first, so that no restart of the agent takes back what was reported.
    this.storing = this.save();
    const freed = this.hasEnded ? this.tearDown() : undefined;
    void this.storing
      .catch((error: unknown) => {
        this.logger.error({ err: error }, "Cannot write to the agent's store");
        if (!this.closing.signal.aborted) this.alarm.set(timeOfDayMs() + STORE_RETRY_MS);
      })
      .then(() => freed)
      .then(() => this.closing.signal.aborted || this.around.outbox.put(report));
    this.wakeup.notify();
  }

  async restartRunning(reason: string): Promise<void> {
    for (const task of this.tasks) {
      const { run } = task;
      // Its record may not yet say that it has ended.
      const isRunning = task.isUp && (await run?.isRunning());
      if (isRunning && task.run === run && !task.mustEnd) task.update(toldToRestart(task.record, reason));
    }
    await this.stored();
  }

  async stored(): Promise<void> {
    await this.storing;
  }

  async announced(): Promise<void> {
    // The commit that stops an allocation has already taken it out of discovery.
    if (this.stopCause === 'told' || this.services.isEmpty) return;
    await this.around.outbox.recorded(this.id, this.seq, this.closing.signal);
  }

  private observe(): Omit<AllocationReport, 'seq'> {
    const observation = observe(this, this.health);
    this.health = observation.health;
    return observation.report;
  }

  private async inheritDisk(): Promise<void> {
    if (!this.diskFrom) return;
    if (this.diskFrom.nodeId !== this.around.node.id) this.noteSetup("Fetching the previous copy's data from its node");
    const message = await takeOverDisk(this, this.diskFrom, this.around);
    if (this.closing.signal.aborted) return;
    this.diskFrom = null;
    this.noteSetup(message);
  }

  private noteSetup(message: string): void {
    for (const task of this.tasks) task.record = noted(task.record, { type: 'Task Setup', message });
    this.refresh();
  }

  /** Frees what the tasks shared. What cannot be freed now, the drivers sweep up later. */
  private tearDown(): Promise<void> {
    return (this.tearingDown ??= this.drivers
      .tearDown(this.id)
      .catch((error: unknown) => this.logger.warn({ err: error }, "Cannot remove the allocation's network"))
      .then(() => {
        this.isOver = true;
        if (!this.closing.signal.aborted) this.around.onEnded(this);
      }));
  }

  private async save(): Promise<void> {
    const { order, seq, stopCause, diskFrom, health } = this;
    const tasks = this.tasks.map((task) => task.record);
    const progress: Progress = {
      type: 'progress',
      seq,
      stopCause,
      diskFrom,
      tasks,
      health,
      checks: this.services.toStore(),
    };
    await Promise.all([this.orderIsStored || this.store.order.save(order), this.store.progress.save(progress)]);
    if (this.order === order) this.orderIsStored = true;
  }

  private applyLogLimits(): void {
    try {
      for (const task of this.tasks) task.run?.setLogLimits(task.spec.LogConfig);
    } catch (error) {
      this.logger.warn({ err: error }, 'New log limits will apply only once the task restarts');
    }
  }
}
