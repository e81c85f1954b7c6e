import type { CheckResult, CheckStatus } from '#libs/client';
import { resolveServices, type AllocationContext, type ServiceInstance } from '#libs/domain';
import { CheckSet, identifyChecks, type CheckedService } from './check-set.js';

const NOT_RUN: Omit<CheckResult, 'timeMs'> = { status: 'pending', statusCode: null, output: 'nomad: waiting to run' };

/** The services of one allocation. Only those on offer are checked, so a restarted task proves itself anew. */
export class AllocationServices {
  /** Why the latest definition could not be used. */
  fault: unknown;
  private defined: readonly CheckedService[] = [];
  private readonly checks: CheckSet;

  constructor(storedResults: readonly (readonly [string, CheckResult])[], onChange: () => void) {
    this.checks = new CheckSet(storedResults, onChange);
  }

  get isEmpty(): boolean {
    return this.defined.length === 0;
  }

  get healthChecksPass(): boolean {
    return this.defined.every(({ checks }) =>
      checks.every((check) => !check.decidesHealth || this.checks.passes(check)),
    );
  }

  define(context: AllocationContext): void {
    try {
      this.defined = resolveServices(context).map((service) => identifyChecks(context.assignment.allocId, service));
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
      passing: checks.every((check) => this.checks.passes(check)),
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
          ...(this.checks.resultOf(check) ?? { ...NOT_RUN, timeMs: Date.now() }),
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
