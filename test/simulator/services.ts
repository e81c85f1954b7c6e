import type { Applied, Command, Result } from '#libs/domain';
import { Pacer } from '../../apps/drainer/src/pacer.js';
import { Steward } from '../../apps/provisioner/src/steward.js';
import type { Settings } from '../../apps/reconciler/src/host.js';
import { Member } from '../../apps/reconciler/src/member.js';
import { Process } from './clock.js';
import type { Cloud } from './cloud.js';
import { NODE_TIMEOUT_MS, type Surroundings } from './surroundings.js';
import type { Replica, Topics } from './topics.js';

/** Coarser than in production, since most ticks find nothing to do. */
const TICK_MS = 1000;
const REPEAT_MS = 1000;
const GIVE_UP_MS = 20_000;
const EXPIRY_MS = 30_000;
const MAX_SKEW_MS = 400;

type OnAnswer = (result: Result | null) => void;

/** A process with a replica, which can send commands and read their answers from the log. */
export class Service {
  readonly process: Process;
  readonly replica: Replica;
  private readonly skewMs: number;
  private readonly awaited = new Map<string, OnAnswer>();

  constructor(
    protected readonly world: Surroundings,
    protected readonly topics: Topics,
  ) {
    this.process = new Process(world.clock);
    this.skewMs = world.random.between(-MAX_SKEW_MS, MAX_SKEW_MS);
    this.replica = topics.replica(this.process, (batch) => {
      for (const { commit } of batch) this.settle(commit.commandId ?? '', commit.result);
      this.onCommits(batch);
    });
  }

  wallMs(): number {
    return this.world.clock.nowMs + this.skewMs;
  }

  /** `onAnswer` gets null when the outcome is unknown. */
  send(command: Command, actor: string, onAnswer: OnAnswer = () => {}): void {
    const request = {
      type: 'request',
      id: this.world.random.id(),
      expiry: this.wallMs() + EXPIRY_MS,
      actor,
      command,
    } as const;
    const attempt = (waitedMs: number): void => {
      if (!this.awaited.has(request.id)) return;
      if (waitedMs >= GIVE_UP_MS) return this.settle(request.id, null);
      this.topics.request(request);
      this.process.after(REPEAT_MS, () => attempt(waitedMs + REPEAT_MS));
    };
    this.awaited.set(request.id, onAnswer);
    attempt(0);
  }

  protected onCommits(_batch: readonly Applied[]): void {}

  private settle(id: string, result: Result | null): void {
    const onAnswer = this.awaited.get(id);
    this.awaited.delete(id);
    onAnswer?.(result);
  }
}

export class Reconciler extends Service {
  readonly member: Member;
  private continuing = false;

  constructor(world: Surroundings, topics: Topics, settings: Omit<Settings, 'nodeTimeoutMs'>) {
    super(world, topics);
    this.member = new Member(
      this.replica.state,
      { ...settings, nodeTimeoutMs: NODE_TIMEOUT_MS },
      {
        wallMs: () => this.wallMs(),
        steadyMs: () => world.clock.nowMs,
        newId: () => world.random.id(),
        onFault(subject, error): never {
          throw new Error(`Deciding ${subject} failed: ${error.stack}`);
        },
      },
    );
    topics.listeners.push({
      process: this.process,
      onRequest: (request) => this.after(() => this.member.onRequest(request)),
      onSignal: (signal) => this.after(() => this.member.onSignal(signal)),
    });
    this.process.every(TICK_MS, () => this.after(() => this.tick()));
    this.run();
  }

  protected override onCommits(): void {
    this.after(() => this.member.observe());
  }

  private tick(): void {
    this.member.tick();
    const heartbeat = this.member.takeSignal();
    if (heartbeat) this.topics.signal(heartbeat);
  }

  private after(change: () => void): void {
    change();
    this.run();
  }

  /** Works a random amount at a time, so that commands and crashes fall between any two passes. */
  private run(): void {
    if (this.continuing) return;
    let more = true;
    for (let left = this.world.random.between(1, 6); left > 0 && more; left--) more = this.member.work();
    const batch = this.member.takeBatch();
    if (batch)
      this.topics.append(batch, (ok) => this.process.after(1, () => this.after(() => this.member.appended(ok))));
    this.continuing = more;
    if (more) this.process.after(this.world.random.between(1, 10), () => this.after(() => (this.continuing = false)));
  }
}

export class Drainer extends Service {
  private readonly pacer = new Pacer(this.replica.state);

  constructor(world: Surroundings, topics: Topics) {
    super(world, topics);
    this.process.every(TICK_MS, () => this.run());
  }

  protected override onCommits(batch: readonly Applied[]): void {
    for (const { changes } of batch) this.pacer.observe(changes);
    this.run();
  }

  private run(): void {
    const steps = this.pacer.takeProposal({ nowMs: this.wallMs(), newId: () => this.world.random.id() });
    if (steps) this.send({ type: 'TakeDrainSteps', steps }, 'drainer', () => this.pacer.answered(this.wallMs()));
  }
}

export class Provisioner extends Service {
  private readonly steward: Steward;

  constructor(world: Surroundings, topics: Topics, cloud: Cloud) {
    super(world, topics);
    const port = cloud.portFor(this.process);
    this.steward = new Steward(this.replica.state, {
      nowMs: () => this.wallMs(),
      newId: () => world.random.id(),
      send: (command, done) => this.send(command, 'provisioner', done),
      provider: (name) => (name === 'command' ? port : undefined),
    });
    this.process.every(TICK_MS, () => this.steward.step());
  }

  protected override onCommits(batch: readonly Applied[]): void {
    if (batch.some(({ changes }) => changes.some(({ table }) => table === 'members' || table === 'fleet')))
      this.steward.step();
  }
}
