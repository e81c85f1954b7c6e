import { currentVersion, deploymentStatus, jobSummary, type Change, type Job } from '#libs/domain';
import { ensure } from '../surroundings.js';
import { healthyMembers, type Context } from './commits.js';
import { ended, groupMates, sameJob, slotOf } from './facts.js';

/** Checks what the API shows of jobs and deployments against a recount, and that it never changes unannounced. */
export class Views {
  private readonly shown = new Map<string, { readonly view: string; readonly index: number }>();
  private readonly dead = new Set<string>();

  check(context: Context, changes: readonly Change[]): void {
    const keys = new Set<string>();
    for (const { before, after } of changes) {
      const row = after ?? before;
      if (row && 'jobId' in row && 'namespace' in row) keys.add(`${row.namespace}/${row.jobId}`);
    }
    for (const key of keys) {
      const job = context.state.jobs.get(key);
      if (!job) continue;
      if (job.parent) keys.add(`${job.namespace}/${job.parent.jobId}`);
      this.checkJob(context, key, job);
      this.checkDeployment(context, job);
    }
  }

  private checkJob({ state, commit, everything }: Context, key: string, job: Job): void {
    const summary = jobSummary(state, job);
    const own = [...everything.values()].filter((alloc) => sameJob(alloc, { ...job, jobCreateIndex: job.createIndex }));
    for (const { group, starting, running, failed, complete, lost, unknown } of summary.groups) {
      const recounted = Object.entries({ pending: starting, running, failed, complete, lost, unknown }).every(
        ([status, shown]) => own.filter((alloc) => alloc.group === group && alloc.status === status).length === shown,
      );
      ensure(recounted, 3, () => `the summary of ${key} differs from a recount: ${JSON.stringify(summary)}`);
    }
    ensure(summary.status !== 'dead' || own.every(ended), 6, () => `${key} is dead while it runs`);
    const revived = this.dead.has(key) && summary.status !== 'dead';
    // A sysbatch job also runs on a node that joins after it has finished.
    const runsAgain = currentVersion(state, job).job.spec.Type === 'sysbatch';
    ensure(!revived || runsAgain || commit.actor === 'operator', 6, () => `${key} was dead while work was due`);
    if (summary.status === 'dead') this.dead.add(key);
    else this.dead.delete(key);
    this.announce(key, summary, job.modifyIndex);
  }

  private checkDeployment(context: Context, job: Job): void {
    const deployment = context.state.deployments.get(job.deploymentId);
    if (!deployment) return;
    const status = deploymentStatus(context.state, deployment);
    for (const { group, placed, healthy, unhealthy } of deployment.outcome ? [] : status.groups) {
      const members = groupMates(context.everything.values(), { ...deployment, group }).filter(
        ({ deploymentId }) => deploymentId === deployment.id,
      );
      const recounted =
        placed === members.length &&
        healthy === new Set(healthyMembers(context, deployment, group).map(slotOf)).size &&
        unhealthy === members.filter(({ health }) => health?.healthy === false).length;
      ensure(recounted, 3, () => `deployment ${deployment.id} differs from a recount: ${JSON.stringify(status)}`);
    }
    this.announce(deployment.id, status, deployment.modifyIndex);
  }

  private announce(key: string, value: object, index: number): void {
    const [before, view] = [this.shown.get(key), JSON.stringify(value)];
    ensure(before?.index !== index || before.view === view, 8, () => `${key} changed and its index did not: ${view}`);
    this.shown.set(key, { view, index });
  }
}
