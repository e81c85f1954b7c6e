import { encodeLogRecord, NODE_VERSION, type Commit, type NodeProfile } from '#libs/domain';
import { Api } from './api.js';
import { Clock } from './clock.js';
import { Checker } from './invariants/checker.js';
import { Machine } from './machine.js';
import { nextCommand, preview, runNewJob } from './operator.js';
import { Random } from './random.js';
import { Drainer, Reconciler, type Service } from './services.js';
import { ensure, type Surroundings } from './surroundings.js';
import { Topics } from './topics.js';

const STORM_MS = 45_000;
/** Longer than any deadline or delay in a simulated job. */
const QUIET_MS = 45_000;
const MAX_SETTLING_MS = 20 * 60_000;
const MAX_MACHINES = 7;

/** One seeded run: a storm of operations and faults, then calm until nothing moves. */
export class World implements Surroundings {
  readonly clock = new Clock();
  readonly random: Random;
  readonly checker: Checker;
  stormy = false;
  private readonly topics: Topics;
  private readonly machines: Machine[] = [];
  private readonly collectAfterMs: number;
  private readonly reconcilers: Reconciler[];
  private api: Api;
  private drainer: Drainer;

  constructor(seed: number, onCommit?: (commit: Commit) => void) {
    this.random = new Random(seed);
    this.checker = new Checker(this.clock, this.machines, onCommit);
    this.topics = new Topics(this, (record) => this.checker.check(record));
    this.topics.store([encodeLogRecord({ type: 'genesis', logId: this.random.id() })]);
    this.collectAfterMs = this.random.pick(8000, 3_600_000);
    const instances = this.random.chance(0.3) ? [0, 1] : [0];
    this.reconcilers = instances.map((at) => this.newReconciler(at));
    this.api = new Api(this, this.topics, this.machines);
    this.drainer = new Drainer(this, this.topics);
  }

  run(): void {
    this.setUp();
    this.stormy = true;
    for (const endMs = this.clock.nowMs + STORM_MS; this.clock.nowMs < endMs;) {
      if (this.random.chance(0.7)) this.operate();
      else this.breakSomething();
      this.clock.runFor(this.random.pick(0, 5, 200, 1500, 3000, 6000));
    }
    this.stormy = false;
    this.settle();
    const replicas = [...this.reconcilers, this.api, this.drainer].map(({ replica }) => replica.state);
    this.checker.checkAtRest([...replicas, this.topics.replica(this.api.process, () => {}).state]);
  }

  private setUp(): void {
    for (let left = this.random.between(2, 5); left > 0; left--) this.addMachine();
    this.api.send({ type: 'ApplyNamespace', name: 'team', description: '', meta: {} }, 'operator');
    this.clock.runFor(2000);
    for (let left = this.random.between(1, 2); left > 0; left--) {
      const command = runNewJob(this.api.replica.state, this.random);
      if (command) this.api.send(command, 'operator');
      this.clock.runFor(this.random.pick(100, 4000, 9000));
    }
  }

  private settle(): void {
    const startMs = this.clock.nowMs;
    do {
      this.clock.runFor(5000);
      ensure(this.clock.nowMs - startMs < MAX_SETTLING_MS, 5, () => 'the cluster never comes to rest');
    } while (this.clock.nowMs - Math.max(this.checker.lastChangeMs, startMs) < QUIET_MS);
  }

  private operate(): void {
    const { api, random } = this;
    const command = api.process.alive ? nextCommand(api.replica.state, random) : undefined;
    if (!command) return;
    if (random.chance(0.1)) preview(api.replica.state, command, { nowMs: api.wallMs(), newId: () => random.id() });
    api.send(command, 'operator');
  }

  private breakSomething(): void {
    const { random, clock } = this;
    const machine = random.any(this.machines.filter(({ reachable }) => reachable));
    const at = random.between(0, this.reconcilers.length - 1);
    const reconciler = this.reconcilers[at];
    random.weighted<() => unknown>([
      [8, () => machine?.misbehave()],
      [4, () => machine && (machine.cutOffUntilMs = clock.nowMs + random.between(2000, 40_000))],
      [2, () => this.addMachine()],
      [1, () => machine && this.wipe(machine)],
      [1, () => machine && this.reconfigure(machine)],
      [2, () => this.crash(reconciler, () => (this.reconcilers[at] = this.newReconciler(at)))],
      [2, () => random.any([...this.reconcilers, this.drainer, this.api])?.process.pause(random.between(500, 12_000))],
      [1, () => this.crash(this.drainer, () => (this.drainer = new Drainer(this, this.topics)))],
      [1, () => this.crash(this.api, () => (this.api = new Api(this, this.topics, this.machines)))],
      [1, () => this.topics.goDown(random.between(500, 15_000))],
      [2, () => reconciler?.replica.takeSnapshot()],
    ])?.();
  }

  private crash(service: Service | undefined, restart: () => unknown): void {
    if (!service?.process.alive) return;
    service.process.alive = false;
    this.clock.after(this.random.between(100, 12_000), restart);
  }

  private newReconciler(at: number): Reconciler {
    return new Reconciler(this, this.topics, `reconciler-${at}`, this.collectAfterMs);
  }

  private addMachine(profile = this.newProfile()): void {
    if (this.machines.length >= MAX_MACHINES) return;
    this.machines.push(new Machine(this, this.random.id(), profile, (machine) => this.api.report(machine)));
  }

  /** It never returns, and a new machine takes its name. */
  private wipe(machine: Machine): void {
    machine.cutOffUntilMs = Infinity;
    this.addMachine(machine.profile);
  }

  private reconfigure(machine: Machine): void {
    const { pool, meta } = this.newProfile();
    machine.profile = { ...machine.profile, pool, meta };
    this.api.hangUp(machine);
  }

  private newProfile(): NodeProfile {
    const { random } = this;
    return {
      v: NODE_VERSION,
      name: `node-${this.machines.length}`,
      datacenter: random.pick('dc1', 'dc1', 'dc2'),
      pool: random.chance(0.1) ? 'other' : 'default',
      nodeClass: '',
      address: '127.0.0.1',
      hostId: `host-${random.between(0, 3)}`,
      agentVersion: '',
      memberId: null,
      attributes: {},
      meta: { rack: `r${random.between(0, 2)}` },
      drivers: ['raw_exec'],
      resources: { cpuMhz: 4000, memoryMiB: random.pick(500, 1000, 2000), diskMiB: 100_000 },
      reserved: { cpuMhz: 0, memoryMiB: 0, diskMiB: 0 },
      // Few enough that a careless choice would collide.
      dynamicPorts: { min: 20_000, max: 20_199 },
    };
  }
}
