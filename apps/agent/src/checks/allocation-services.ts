import type { CheckResult, CheckStatus } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import {
  isLasting,
  resolveServices,
  type AllocationContext,
  type ServiceInstance,
  type TaskSurroundings,
} from '#libs/domain';
import { CheckSet, identifyChecks, type CheckedService, type CheckHost, type IdentifiedCheck } from './check-set.js';

const NOT_RUN: Omit<CheckResult, 'timeMs'> = { status: 'pending', statusCode: null, output: 'nomad: waiting to run' };

/** The services of one allocation. Only those on offer are checked, so a restarted task proves itself anew. */
export class AllocationServices {
  /** Why the latest definition could not be used. */
  fault: unknown;
  private defined: readonly CheckedService[] = [];
  /** A task that is meant to end takes its checks with it, so they do not count. */
  private healthChecks: readonly IdentifiedCheck[] = [];
  private readonly checks: CheckSet;

  constructor(storedResults: readonly (readonly [string, CheckResult])[], host: CheckHost) {
    this.checks = new CheckSet(storedResults, host);
  }

  get isEmpty(): boolean {
    return this.defined.length === 0;
  }

  get healthChecksPass(): boolean {
    return this.healthChecks.every((check) => this.checks.passes(check, check.warningIsHealthy));
  }

  define(context: AllocationContext, tasks: ReadonlyMap<string, TaskSurroundings>): void {
    try {
      this.defined = resolveServices(context, tasks).map((service) =>
        identifyChecks(context.assignment.allocId, service),
      );
      const lasting = [null, ...context.group.Tasks.filter(isLasting).map((task) => task.Name)];
      this.healthChecks = this.defined
        .filter((service) => lasting.includes(service.task))
        .flatMap((service) => service.checks.filter((check) => check.decidesHealth));
      this.fault = undefined;
    } catch (error) {
      this.fault = error;
    }
  }

  /** Lists, and from now on checks, the services of the owners that are picked. The group is the owner null. */
  offer(picks: (task: string | null) => boolean): ServiceInstance[] {
    const offered = this.defined.filter((service) => picks(service.task));
    this.checks.run(offered.flatMap((service) => service.checks));
    return offered.map(({ checks, ...service }) => ({
      ...service,
      passing: checks.every((check) => this.checks.passes(check, true)),
    }));
  }

  statuses(): CheckStatus[] {
    return this.defined.flatMap(({ name: service, task, checks }) =>
      checks.map((check) => {
        const { id, name, decidesHealth } = check;
        return {
          id,
          name,
          service,
          task,
          decidesHealth,
          ...(this.checks.resultOf(check) ?? { ...NOT_RUN, timeMs: timeOfDayMs() }),
        };
      }),
    );
  }

  toStore(): [string, CheckResult][] {
    return this.checks.toStore();
  }

  close(): void {
    this.checks.run([]);
  }
}
