import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, type ServiceCopy, until } from '../../support/cluster.js';
import { type Answer, ask } from './copies.js';

const POLL_MS = 20;
/** For what only has to keep up, and should leave the processor to the cluster. */
const SLOW_POLL_MS = 100;

const running = new Set<Loop>();

class Loop {
  private turns = 0;
  private readonly ended: Promise<void>;

  constructor(pauseMs: number, turn: () => Promise<void>) {
    running.add(this);
    this.ended = (async () => {
      for (; running.has(this); this.turns++) await Promise.all([turn(), sleep(pauseMs)]);
    })();
  }

  /** Waits for a whole turn that starts after now. */
  async nextTurn(): Promise<void> {
    const wanted = this.turns + 2;
    await until(() => this.turns >= wanted, { pollMs: POLL_MS });
  }

  stop(): Promise<void> {
    running.delete(this);
    return this.ended;
  }
}

/** For `afterEach`, so that a failed test leaves no client running. */
export async function stopClients(): Promise<void> {
  await Promise.all([...running].map((loop) => loop.stop()));
}

/** Looks a service up before every request, and never tries a second time. */
export class DiscoveryClient {
  readonly answers: Answer[] = [];
  readonly lost: string[] = [];
  readonly loop: Loop;

  constructor(cluster: Cluster, service: string) {
    const request = async (): Promise<void> => {
      const copies = await cluster.service(service);
      const copy = copies[this.answers.length % copies.length];
      if (!copy) throw new Error('discovery listed no copy');
      const answer = await ask(copy);
      if (!answer.ready) throw new Error(`${answer.allocId} was listed before it was ready`);
      this.answers.push(answer);
    };
    this.loop = new Loop(POLL_MS, () => request().catch((error) => void this.lost.push(String(error))));
  }
}

/** Asks every copy of a held service that it has ever heard of, round after round, also while the API is down. */
export class Census {
  /** The fewest copies that were ready in any round. */
  fewest = Infinity;
  /** The processes that have answered for each allocation. */
  readonly pids = new Map<string, Set<number>>();
  /** Whether to make new copies ready. That happens between rounds, so no round spans two steps of a drain. */
  releasing = false;
  readonly loop: Loop;
  private readonly known = new Map<string, ServiceCopy>();

  constructor(cluster: Cluster, service: string, copies: readonly ServiceCopy[]) {
    const learn = (found: readonly ServiceCopy[]): void => found.forEach((copy) => this.known.set(copy.AllocID, copy));
    learn(copies);
    new Loop(SLOW_POLL_MS, () => cluster.get<ServiceCopy[]>(`/v1/service/${service}?all=true`).then(learn, () => {}));
    this.loop = new Loop(POLL_MS, () => this.round());
  }

  private async round(): Promise<void> {
    const copies = [...this.known.values()];
    const answers = await Promise.all(copies.map((copy) => ask(copy).catch(() => undefined)));
    const ready = new Set<string>();
    for (const [index, answer] of answers.entries()) {
      if (!answer) continue;
      this.pids.set(answer.allocId, (this.pids.get(answer.allocId) ?? new Set<number>()).add(answer.pid));
      if (answer.ready) ready.add(answer.allocId);
      else if (this.releasing) await ask(copies[index]!, '/ready').catch(() => undefined);
    }
    this.fewest = Math.min(this.fewest, ready.size);
  }
}

/** Creates one namespace after another, and remembers those for which it got a 200. */
export class Writer {
  readonly answered: string[] = [];
  readonly loop: Loop;

  constructor(cluster: Cluster, prefix: string) {
    let count = 0;
    this.loop = new Loop(SLOW_POLL_MS, async () => {
      const Name = `${prefix}-${count++}`;
      await cluster.put('/v1/namespace', { Name }).then(
        () => this.answered.push(Name),
        () => undefined, // Its outcome is unknown, so nothing is promised.
      );
    });
  }

  async untilMoreAnswered(): Promise<void> {
    const wanted = this.answered.length + 3;
    await until(() => this.answered.length >= wanted, { what: 'more writes to be answered' });
  }
}
