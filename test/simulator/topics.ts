import {
  captureState,
  decodeLogRecord,
  decodeRequest,
  encodeImage,
  encodeRequest,
  follow,
  restoreLine,
  State,
  type Applied,
  type Current,
  type LogRecord,
  type Request,
  type Signal,
} from '#libs/domain';
import type { Process } from './clock.js';
import { latencyMs, type Surroundings } from './surroundings.js';

export interface Listener {
  readonly process: Process;
  onRequest(request: Current<Request>): void;
  onSignal(signal: Signal): void;
}

/** The topics of one region. In a storm they delay, repeat and lose, and an append can fail after it took effect. */
export class Topics {
  readonly records: Current<LogRecord>[] = [];
  snapshot: { readonly offset: number; readonly lines: readonly string[] } = { offset: 0, lines: [] };
  listeners: Listener[] = [];
  private replicas: Replica[] = [];
  private downUntilMs = 0;

  constructor(
    private readonly world: Surroundings,
    private readonly onRecord: (record: Current<LogRecord>) => void,
  ) {}

  get isDown(): boolean {
    return this.world.clock.nowMs < this.downUntilMs;
  }

  goDown(durationMs: number): void {
    this.downUntilMs = this.world.clock.nowMs + durationMs;
  }

  store(texts: readonly string[]): void {
    for (const record of texts.map(decodeLogRecord)) {
      this.records.push(record);
      this.onRecord(record);
    }
    this.replicas = this.replicas.filter((replica) => replica.fetchSoon());
  }

  append(texts: readonly string[], done: (ok: boolean) => void): void {
    const { clock, random, stormy } = this.world;
    clock.after(latencyMs(this.world), () => {
      if (this.isDown) return clock.after(500, () => done(false));
      const fails = stormy && random.chance(0.04);
      this.store(fails ? texts.slice(0, random.between(0, texts.length)) : texts);
      // A send that timed out may still arrive, long after its repeat.
      if (fails && random.chance(0.3)) clock.after(random.between(1, 6000), () => this.store(texts));
      done(!fails);
    });
  }

  request(request: Request): void {
    const { random, stormy } = this.world;
    if (this.isDown || (stormy && random.chance(0.03))) return;
    const decoded = decodeRequest(encodeRequest(request));
    const delaysMs = [latencyMs(this.world), ...(stormy && random.chance(0.05) ? [random.between(1, 40_000)] : [])];
    for (const delayMs of delaysMs) {
      this.world.clock.after(delayMs, () => this.deliver((listener) => listener.onRequest(decoded)));
    }
  }

  signal(signal: Signal): void {
    if (!this.isDown) this.deliver((listener) => listener.onSignal(signal));
  }

  /** A new replica, from the newest snapshot and then the tail. */
  replica(process: Process, onBatch: (applied: Applied[]) => void): Replica {
    const replica = new Replica(this.world, this, process, onBatch);
    this.replicas.push(replica);
    return replica;
  }

  private deliver(hand: (listener: Listener) => void): void {
    this.listeners = this.listeners.filter(({ process }) => process.alive);
    for (const listener of this.listeners) listener.process.after(1, () => hand(listener));
  }
}

export class Replica {
  readonly state = new State();
  private offset: number;
  private fetching = false;

  constructor(
    private readonly world: Surroundings,
    private readonly topics: Topics,
    private readonly process: Process,
    private readonly onBatch: (applied: Applied[]) => void,
  ) {
    for (const line of topics.snapshot.lines) restoreLine(this.state, line);
    this.offset = topics.snapshot.offset;
    this.read();
  }

  takeSnapshot(): void {
    this.topics.snapshot = { offset: this.offset, lines: [...encodeImage(captureState(this.state))] };
  }

  /** False once its process has died. */
  fetchSoon(): boolean {
    if (this.fetching) return this.process.alive;
    this.fetching = true;
    this.process.after(this.topics.isDown ? 500 : latencyMs(this.world), () => {
      this.fetching = false;
      if (this.topics.isDown) this.fetchSoon();
      else this.onBatch(this.read());
    });
    return this.process.alive;
  }

  private read(): Applied[] {
    const records = this.topics.records.slice(this.offset);
    this.offset += records.length;
    return records.flatMap((record) => follow(this.state, record) ?? []);
  }
}
