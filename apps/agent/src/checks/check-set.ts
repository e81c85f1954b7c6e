import { createHash } from 'node:crypto';
import type { CheckResult } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import { afterFinding, UNCHECKED, type CheckProgress, type ResolvedCheck, type ResolvedService } from '#libs/domain';
import { Alarm } from '../alarm.js';
import { probe, type ScriptRunner } from './probe.js';

/** A check that does not pass is tried again this soon, so that a new copy does not wait out a long interval. */
const RETRY_MS = { first: 50, growth: 1.3, max: 1000 };
/** A script costs a process, and may do more than look. It is hurried less, and only until it first stops failing. */
const SCRIPT_RETRY_MS = { first: 250, growth: 2, max: 5000 };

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

export interface CheckHost {
  readonly runScript: ScriptRunner;
  /** A check has changed its status. */
  onTurn(): void;
  /** After each result that counts towards `check_restart`. */
  onUnhealthy(check: IdentifiedCheck, progress: CheckProgress, checkedSinceMs: number): void;
}

/** Runs the checks of one allocation, and holds their latest results. */
export class CheckSet {
  private readonly results: Map<string, CheckResult>;
  /** The result with which each check took its present status. Only these are worth a write to the store. */
  private readonly turns: Map<string, CheckResult>;
  private readonly running = new Map<string, Alarm>();

  constructor(
    stored: readonly (readonly [string, CheckResult])[],
    private readonly host: CheckHost,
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

  passes(check: IdentifiedCheck, withWarning: boolean): boolean {
    const status = this.resultOf(check)?.status;
    return status === 'success' || (withWarning && status === 'warning');
  }

  toStore(): [string, CheckResult][] {
    return [...this.turns];
  }

  private start(check: IdentifiedCheck): void {
    const startedAtMs = timeOfDayMs();
    const pace = check.script ? SCRIPT_RETRY_MS : RETRY_MS;
    let retryMs = pace.first;
    let progress: CheckProgress = { ...UNCHECKED, status: this.resultOf(check)?.status ?? 'pending' };
    let hasPassed = this.passes(check, true);
    const run = async (): Promise<void> => {
      const found = await probe(check, this.host.runScript);
      if (this.running.get(check.id) !== alarm) return;
      progress = afterFinding(check, progress, found.status, found.timeMs);
      const result = { ...found, status: progress.status };
      this.results.set(check.id, result);
      hasPassed ||= found.status !== 'failure';
      // Failures that have yet to change the status are counted at the check's own interval.
      const hurries = found.status === 'failure' && !this.passes(check, true) && !(check.script && hasPassed);
      alarm.set(timeOfDayMs() + (hurries ? Math.min(retryMs, check.intervalMs) : check.intervalMs));
      retryMs = hurries ? Math.min(retryMs * pace.growth, pace.max) : pace.first;
      if (this.turns.get(check.id)?.status !== result.status) {
        this.turns.set(check.id, result);
        this.host.onTurn();
      }
      if (check.restart && progress.unhealthySinceMs !== null) this.host.onUnhealthy(check, progress, startedAtMs);
    };
    const alarm = new Alarm(() => void run());
    this.running.set(check.id, alarm);
    alarm.set(0);
  }
}
