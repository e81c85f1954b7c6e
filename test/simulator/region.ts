import { encodeLogRecord, NODE_VERSION, type Commit, type NodeProfile } from '#libs/domain';
import { Api } from './api.js';
import { Cloud } from './cloud.js';
import { nextFleetCommand } from './fleets.js';
import { Checker } from './invariants/checker.js';
import { Machine } from './machine.js';
import { nextCommand, preview, runNewJob } from './operator.js';
import { Drainer, Provisioner, Reconciler, type Service } from './services.js';
import type { Surroundings } from './surroundings.js';
import { Topics } from './topics.js';

/** Of those that the operator adds by hand. */
const MAX_MACHINES = 7;

export interface RegionOptions {
  readonly name: string;
  /** The region whose pools and namespaces it follows. */
  readonly authority?: string;
  readonly managed: boolean;
  readonly onCommit?: (commit: Commit, region: string) => void;
}

/** One region's log, services and machines, and what can be done to them. */
export class Region {
  readonly checker: Checker;
  readonly topics: Topics;
  readonly cloud: Cloud;
  api: Api;
  private readonly machines: Machine[] = [];
  private readonly collectAfterMs: number;
  private readonly reconcilers: Reconciler[];
  private readonly provisioners: Provisioner[];
  private drainer: Drainer;

  constructor(
    private readonly world: Surroundings,
    readonly options: RegionOptions,
  ) {
    const { clock, random } = world;
    this.cloud = new Cloud(world, this.machines, (profile) => this.boot({ ...this.newProfile(), ...profile }));
    this.checker = new Checker(clock, this.machines, this.cloud, (commit) => options.onCommit?.(commit, options.name));
    this.topics = new Topics(world, (record) => this.checker.check(record));
    this.topics.store([encodeLogRecord({ type: 'genesis', logId: random.id() })]);
    this.collectAfterMs = random.pick(8000, 3_600_000);
    this.reconcilers = (random.chance(0.3) ? [0, 1] : [0]).map((at) => this.newReconciler(at));
    this.api = new Api(world, this.topics, this.machines);
    this.drainer = new Drainer(world, this.topics);
    this.provisioners = Array.from({ length: options.managed ? random.pick(1, 1, 2) : 0 }, () => this.newProvisioner());
  }

  addFirstMachines(): void {
    const { random } = this.world;
    for (let left = this.options.managed ? random.between(0, 1) : random.between(2, 5); left > 0; left--)
      this.addMachine();
    const fleet = this.options.managed ? nextFleetCommand(this.api.replica.state, random) : undefined;
    if (fleet) this.api.send(fleet, 'operator');
  }

  runNewJob(): void {
    const command = runNewJob(this.api.replica.state, this.world.random);
    if (command) this.api.send(command, 'operator');
  }

  checkAtRest(): void {
    const services = [...this.reconcilers, ...this.provisioners, this.api, this.drainer];
    const fresh = this.topics.replica(this.api.process, () => {});
    this.checker.checkAtRest([...services.map(({ replica }) => replica.state), fresh.state]);
  }

  operate(): void {
    const { api } = this;
    const { random } = this.world;
    const next = this.options.managed && random.chance(0.25) ? nextFleetCommand : nextCommand;
    const command = api.process.alive ? next(api.replica.state, random) : undefined;
    if (!command) return;
    if (random.chance(0.1)) preview(api.replica.state, command, { nowMs: api.wallMs(), newId: () => random.id() });
    api.send(command, 'operator');
  }

  breakSomething(): void {
    const { random, clock } = this.world;
    const machine = random.any(this.machines.filter(({ reachable }) => reachable));
    const at = random.between(0, this.reconcilers.length - 1);
    const reconciler = this.reconcilers[at];
    const [provisioner] = this.provisioners;
    random.weighted<() => unknown>([
      [8, () => machine?.misbehave()],
      [4, () => machine && (machine.cutOffUntilMs = clock.nowMs + random.between(2000, 40_000))],
      [2, () => this.addMachine()],
      [1, () => machine && this.wipe(machine)],
      [1, () => machine && this.reconfigure(machine)],
      [2, () => this.crash(reconciler, () => (this.reconcilers[at] = this.newReconciler(at)))],
      [
        2,
        () =>
          random
            .any([...this.reconcilers, ...this.provisioners, this.drainer, this.api])
            ?.process.pause(random.between(500, 12_000)),
      ],
      [1, () => this.crash(this.drainer, () => (this.drainer = new Drainer(this.world, this.topics)))],
      [1, () => this.crash(this.api, () => (this.api = new Api(this.world, this.topics, this.machines)))],
      [provisioner ? 5 : 0, () => this.crash(provisioner, () => (this.provisioners[0] = this.newProvisioner()))],
      [provisioner ? 2 : 0, () => machine && (machine.cutOffUntilMs = Infinity)],
      [provisioner ? 1 : 0, () => this.cloud.addStray()],
      [1, () => this.topics.goDown(random.between(500, 15_000))],
      [2, () => reconciler?.replica.takeSnapshot()],
    ])?.();
  }

  private crash(service: Service | undefined, restart: () => unknown): void {
    if (!service?.process.alive) return;
    service.process.alive = false;
    this.world.clock.after(this.world.random.between(100, 12_000), restart);
  }

  private newReconciler(at: number): Reconciler {
    const { collectAfterMs, options } = this;
    return new Reconciler(this.world, this.topics, {
      instance: `reconciler-${at}`,
      collectAfterMs,
      authority: options.authority,
    });
  }

  private newProvisioner(): Provisioner {
    return new Provisioner(this.world, this.topics, this.cloud);
  }

  private addMachine(profile = this.newProfile()): void {
    if (this.machines.length < MAX_MACHINES || profile.memberId !== null) this.boot(profile);
  }

  private boot(profile: NodeProfile): void {
    this.machines.push(new Machine(this.world, this.world.random.id(), profile, (machine) => this.api.report(machine)));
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
    const { random } = this.world;
    return {
      v: NODE_VERSION,
      name: `node-${this.machines.length}`,
      datacenter: random.pick('dc1', 'dc1', 'dc2'),
      pool: random.chance(this.options.authority ? 0.3 : 0.1) ? 'other' : 'default',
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
      bridge: false,
      hostVolumes: [{ name: 'data', path: '/data', readOnly: false }],
      // Few enough that a careless choice would collide.
      dynamicPorts: { min: 20_000, max: 20_199 },
    };
  }
}
