import { createHash } from 'node:crypto';
import type { CheckResult } from '#libs/client';
import type { ResolvedCheck, ResolvedService } from '#libs/domain';
import { Alarm } from '../alarm.js';
import { probe } from './probe.js';

/** A check that does not pass is tried again this soon, so that a new copy does not wait out a long interval. */
const RETRY_MS = { first: 50, growth: 1.3, max: 1000 };

export interface IdentifiedCheck extends ResolvedCheck {
  readonly id: string;
}

export interface CheckedService extends ResolvedService {
  readonly checks: readonly IdentifiedCheck[];
}

/** A check keeps its id, and so its result, until it is changed. */
export function identifyChecks(allocId: string, service: ResolvedService): CheckedService {
  const idOf = (check: ResolvedCheck): string => {
    const definition = JSON.stringify([allocId, service.task, service.name, service.portLabel, check]);
    return createHash('sha256').update(definition).digest('hex').slice(0, 32);
  };
  return { ...service, checks: service.checks.map((check) => ({ ...check, id: idOf(check) })) };
}

/** Runs the checks of one allocation, and holds their latest results. */
export class CheckSet {
  private readonly results: Map<string, CheckResult>;
  /** The result with which each check took its present status. Only these are worth a write to the store. */
  private readonly turns: Map<string, CheckResult>;
  private readonly running = new Map<string, Alarm>();

  constructor(
    stored: readonly (readonly [string, CheckResult])[],
    private readonly onTurn: () => void,
  ) {
    this.results = new Map(stored);
    this.turns = new Map(stored);
  }

  /** Runs exactly these from now on, and forgets the results of any other. */
  run(checks: readonly IdentifiedCheck[]): void {
    const wanted = new Set(checks.map((check) => check.id));
    for (const id of [...this.running.keys(), ...this.results.keys()].filter((each) => !wanted.has(each))) {
      this.running.get(id)?.clear();
      for (const byId of [this.running, this.results, this.turns]) byId.delete(id);
    }
    for (const check of checks) if (!this.running.has(check.id)) this.start(check);
  }

  resultOf({ id }: IdentifiedCheck): CheckResult | undefined {
    return this.results.get(id);
  }

  passes(check: IdentifiedCheck): boolean {
    return this.resultOf(check)?.status === 'success';
  }

  toStore(): [string, CheckResult][] {
    return [...this.turns];
  }

  private start(check: IdentifiedCheck): void {
    let retryMs = RETRY_MS.first;
    const record = (result: CheckResult): void => {
      if (this.running.get(check.id) !== alarm) return;
      const passed = result.status === 'success';
      alarm.set(Date.now() + (passed ? check.intervalMs : Math.min(retryMs, check.intervalMs)));
      retryMs = passed ? RETRY_MS.first : Math.min(retryMs * RETRY_MS.growth, RETRY_MS.max);
      this.results.set(check.id, result);
      if (this.turns.get(check.id)?.status === result.status) return;
      this.turns.set(check.id, result);
      this.onTurn();
    };
    const alarm = new Alarm(() => void probe(check).then(record));
    this.running.set(check.id, alarm);
    alarm.set(0);
  }
}
