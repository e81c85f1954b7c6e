import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.js';
import type { Injected } from './history.js';
import type { Process } from './process.js';
import { REGION, type Rig } from './rig.js';
import { describe, type Fault } from './schedule.js';

/** With more at once, the cluster would do little but restart. */
const MAX_AT_ONCE = 4;
const POLL_MS = 50;
const LEADER = 'leader of ';

const topicName = (name: string): string => `drover.${REGION}.${name}`;

/** Inflicts faults, and undoes each. */
export class Injector {
  readonly injected: Injected[] = [];
  /** A process suffers one fault at a time, and so does Kafka, which cannot bear the loss of two brokers. */
  private readonly suffering = new Map<string, Promise<void>>();

  constructor(
    private readonly rig: Rig,
    private readonly say: (line: string) => void = () => undefined,
  ) {}

  /** In order, except that a fault whose target is still suffering lets later ones pass. */
  async run(faults: readonly Fault[]): Promise<void> {
    const waiting = [...faults];
    const errors: unknown[] = [];
    while (waiting.length > 0 && errors.length === 0) {
      const at = waiting.findIndex((fault) => !this.suffering.has(this.sufferer(fault)));
      const [fault] = at >= 0 && this.suffering.size < MAX_AT_ONCE ? waiting.splice(at, 1) : [];
      if (fault) {
        const sufferer = this.sufferer(fault);
        const suffered = this.inflict(fault).catch((error: unknown) => void errors.push(error));
        this.suffering.set(
          sufferer,
          suffered.finally(() => this.suffering.delete(sufferer)),
        );
      }
      await sleep(fault?.gapMs ?? POLL_MS);
    }
    await Promise.all(this.suffering.values());
    if (errors.length > 0) throw errors[0];
  }

  /** Resolves once the fault is undone. It lasts at least until `meanwhile` has resolved. */
  async inflict(fault: Fault, meanwhile?: () => Promise<unknown>): Promise<void> {
    const victim = fault.target.startsWith(LEADER) ? await this.leaderOf(fault) : this.rig.named(this.sufferer(fault));
    const what = `${describe(fault)}${victim.name === fault.target ? '' : ` (${victim.name})`}`;
    const record = { what, victim: victim.name, action: fault.action, fromMs: Date.now(), toMs: Infinity };
    this.say(`${this.injected.push(record)}. ${what}`);
    const undo = await this.harm(victim, fault);
    await Promise.all([sleep(fault.lastsMs), meanwhile?.()]).finally(undo);
    record.toMs = Date.now();
    if (fault.target.startsWith(LEADER)) await this.untilInSync();
  }

  private async harm(victim: Process, fault: Fault): Promise<() => Promise<void> | void> {
    switch (fault.action) {
      case 'kill':
        await victim.kill();
        return () => victim.start();
      case 'stop': {
        const how = await victim.stop();
        if (how !== 'exited with code 0') victim.crashes.push(`${victim.name} ${how} after SIGTERM.`);
        return () => victim.start();
      }
      case 'pause':
        victim.pause();
        return () => victim.resume();
      case 'jump':
        this.rig.setClock(victim.name, fault.byMs);
        return () => this.rig.setClock(victim.name, 0);
      case 'cut': {
        const proxies = this.rig.network.between(victim.name, fault.from);
        for (const proxy of proxies) proxy.cut(fault.how);
        return () => proxies.forEach((proxy) => proxy.mend());
      }
    }
  }

  private sufferer({ target }: Fault): string {
    if (target.startsWith(LEADER)) return 'kafka';
    return target === 'writer' ? this.rig.writer.name : target;
  }

  private leaderOf({ target }: Fault): Promise<Process> {
    const topic = topicName(target.slice(LEADER.length));
    return until(async () => (await this.rig.brokers.partitionsOf([topic]))[0]?.leader, { what: `the ${target}` });
  }

  private async untilInSync(): Promise<void> {
    const { brokers } = this.rig;
    const topics = ['events', 'commands', 'signals'].map(topicName);
    const isWhole = async (): Promise<boolean> =>
      (await brokers.partitionsOf(topics)).every(({ inSync }) => inSync === brokers.processes.length);
    await until(isWhole, { what: 'every broker to be in sync', pollMs: 500 });
  }
}
