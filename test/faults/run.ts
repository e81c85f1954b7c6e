import { runProgram } from '../../apps/cli/src/dev/programs.js';
import { until } from '../support/until.js';
import { preciseMs, type History } from './history.js';
import { Injector } from './injector.js';
import { Operator } from './operator.js';
import { drover, type Rig } from './rig.js';
import type { Aim } from './schedule.js';
import { Traffic } from './traffic.js';

/** A started rig, its load and its faults. */
export class Run {
  readonly traffic: Traffic;
  readonly operator: Operator;
  readonly injector: Injector;
  private readonly stalls: string[] = [];

  constructor(
    private readonly rig: Rig,
    say?: (line: string) => void,
  ) {
    this.traffic = new Traffic(rig.client);
    this.operator = new Operator(rig);
    this.injector = new Injector(rig, say);
  }

  /** Runs `work` under load, and then waits for the cluster to come to rest. */
  async underLoad(work: () => Promise<unknown>): Promise<void> {
    this.traffic.start();
    this.operator.start();
    try {
      await this.untilWritten();
      await work();
      await this.rig.untilReady();
      await this.untilWritten();
    } finally {
      await Promise.all([
        this.traffic.stop(),
        this.operator.stop().catch((error: unknown) => this.stalls.push(String(error))),
      ]);
    }
  }

  /** Keeps the fault up until writes work in spite of it. */
  outlast(aim: Aim, beforeUndoing?: () => unknown): Promise<void> {
    return this.injector.inflict({ ...aim, lastsMs: 0, gapMs: 0 }, () => this.untilWritten().then(beforeUndoing));
  }

  async untilWritten(): Promise<void> {
    const nowMs = preciseMs();
    await until(() => this.traffic.hasWrittenSince(nowMs), { what: 'writes to be answered' });
  }

  async history(): Promise<History> {
    const { rig, traffic } = this;
    return {
      verification: await this.verify(),
      records: (await rig.transcript?.readAgain()) ?? [],
      writes: [...traffic.writes],
      reads: [...traffic.reads],
      runs: structuredClone(rig.tasks.runs),
      faults: [...this.injector.injected],
      surprises: [...rig.processes.flatMap(({ crashes }) => crashes), ...traffic.surprises, ...this.stalls],
    };
  }

  async verify(): Promise<History['verification']> {
    const { rig } = this;
    const args = ['verify', `--kafka-brokers=${rig.brokers.direct.join()}`, `--database-url=${rig.databaseUrl}`];
    return runProgram(drover(args)).then(
      (output) => ({ passed: /^Database: \d+ rows/m.test(output), output }),
      (error: unknown) => ({ passed: false, output: String(error) }),
    );
  }
}
