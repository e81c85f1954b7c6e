import { expect } from '@jest/globals';
import { assignmentOf } from '../allocation/assignment.js';
import { hasEnded, isLive, isStopping, type Allocation } from '../allocation/model.js';
import type { AllocationReport } from '../allocation/report.js';
import type { Deployment } from '../deployment/model.js';
import { deploymentStatus, type DeploymentStatus } from '../deployment/status.js';
import { drainProgress } from '../drain/progress.js';
import type { PlacementFailure } from '../evaluation/model.js';
import { currentVersion } from '../job/lookup.js';
import type { Job, JobVersion } from '../job/model.js';
import { jobSummary, type JobSummary } from '../job/summary.js';
import type { JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { Command } from '../state/commands.js';
import { oldestFirst } from '../state/order.js';
import type { Answer, Refusal } from '../state/result.js';
import { registerJob, registerNode, reportOn, type NodeOptions } from './commands.js';
import { ControlPlane } from './control-plane.js';

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`There is no ${what}`);
  return value;
}

/** The extremes that a job has reached, over every commit since the watch began. */
export interface Watch {
  fewestServing: number;
  mostLive: number;
}

/** A region as its operator and its nodes see it. Each verb returns once the control plane is at rest. */
export class Cluster extends ControlPlane {
  private readonly profiles = new Map<string, NodeOptions>();

  constructor(...nodeIds: string[]) {
    super();
    for (const nodeId of nodeIds) this.join(nodeId);
  }

  // What the operator does.

  /** Throws if the command is refused. */
  send(command: Command): Answer {
    const result = this.submit(command);
    if (!result.ok) throw new Error(`${command.type} was refused: ${result.message}`);
    this.settle();
    return result;
  }

  /** Throws unless the command is refused, and changes nothing. */
  refusalOf(command: Command): Refusal {
    const result = this.submit(command);
    if (result.ok) throw new Error(`${command.type} was accepted`);
    if (!this.log.at(-1)?.includes('"events":[]')) throw new Error(`${command.type} was refused, but left events`);
    return result;
  }

  run(spec: JobSpec): Answer {
    return this.send(registerJob(spec));
  }

  /** Runs the job, on nodes where everything works. */
  deploy(spec: JobSpec): void {
    this.run(spec);
    this.converge();
  }

  // What nodes report.

  /** Registers a node, or brings one back as it was but for `options`. */
  join(nodeId: string, options: NodeOptions = {}, reports: AllocationReport[] = []): void {
    this.profiles.set(nodeId, { ...this.profiles.get(nodeId), ...options });
    this.send({ ...registerNode(nodeId, this.profiles.get(nodeId)), reports });
  }

  /** A silent node returns, with everything on it still running. */
  reconnect(nodeId: string): void {
    const reports = this.state.allocationsByNode.get(nodeId).map((alloc) => reportOn(alloc));
    this.join(nodeId, {}, reports);
  }

  report(allocs: Allocation[], fields: (alloc: Allocation) => Partial<AllocationReport>): void {
    const nodes = allocs.map((stale) => {
      const alloc = this.latest(stale);
      if (!assignmentOf(this.state, alloc)) throw new Error(`Node ${alloc.nodeId} has not heard of ${alloc.id} yet`);
      return { nodeId: alloc.nodeId, reports: [reportOn(alloc, fields(alloc))] };
    });
    this.send({ type: 'ReportAllocations', nodes });
  }

  /** They run and answer, but `min_healthy_time` has not passed. */
  start(...allocs: Allocation[]): void {
    this.report(allocs, () => ({}));
  }

  healthy(...allocs: Allocation[]): void {
    this.report(allocs, (alloc) => ({ health: { round: alloc.healthRound, healthy: true } }));
  }

  /** They run, but their checks did not pass by `healthy_deadline`. */
  unhealthy(...allocs: Allocation[]): void {
    this.report(allocs, (alloc) => ({ serving: false, health: { round: alloc.healthRound, healthy: false } }));
  }

  /** They run, but have stopped answering. */
  falter(...allocs: Allocation[]): void {
    this.report(allocs, () => ({ serving: false }));
  }

  fail(...allocs: Allocation[]): void {
    this.report(allocs, () => ({ status: 'failed', serving: false }));
  }

  exit(...allocs: Allocation[]): void {
    this.report(allocs, () => ({ status: 'complete', serving: false }));
  }

  /** Everything that was told to stop exits. */
  exitStopped(): void {
    this.exit(...this.inTouch().filter(isStopping));
  }

  /** Nodes do as they are told, and what they start turns healthy, until nothing is left. Batch work runs on. */
  converge(): void {
    for (let round = 0; round < 1000; round++) {
      const allocs = this.inTouch();
      const starting = allocs.filter((alloc) => isLive(alloc) && alloc.status === 'pending');
      const unjudged = allocs.filter((alloc) => isLive(alloc) && !alloc.health && this.isJudgedByNode(alloc));
      if (allocs.some(isStopping)) this.exitStopped();
      else if (starting.length > 0) this.start(...starting);
      else if (unjudged.length > 0) this.healthy(...unjudged);
      else return;
    }
    throw new Error('The nodes never run out of things to do');
  }

  // What can be seen.

  /** All that the job has had, oldest first. */
  allocations(jobId = 'web'): Allocation[] {
    const allocs = this.state.allocations.all().filter((alloc) => alloc.jobId === jobId);
    return allocs.sort((a, b) => a.createIndex - b.createIndex || a.slot - b.slot || oldestFirst(a, b));
  }

  /** By index, and then oldest first. */
  live(jobId = 'web'): Allocation[] {
    return this.allocations(jobId)
      .filter(isLive)
      .sort((a, b) => a.slot - b.slot);
  }

  stopping(jobId = 'web'): Allocation[] {
    return this.allocations(jobId).filter(isStopping);
  }

  canaries(jobId = 'web'): Allocation[] {
    return this.live(jobId).filter(({ canary }) => canary);
  }

  /** The oldest live copy with this index. */
  copy(slot = 0, jobId = 'web'): Allocation {
    const copy = this.live(jobId).find((alloc) => alloc.slot === slot);
    return found(copy, `live copy ${jobId}[${slot}]`);
  }

  copyOn(nodeId: string, jobId = 'web'): Allocation {
    const copy = this.live(jobId).find((alloc) => alloc.nodeId === nodeId);
    return found(copy, `live copy of ${jobId} on ${nodeId}`);
  }

  newest(jobId = 'web'): Allocation {
    return found(this.allocations(jobId).at(-1), `allocation of ${jobId}`);
  }

  latest({ id }: Allocation): Allocation {
    return found(this.state.allocations.get(id), `allocation ${id}`);
  }

  /** The node of each live copy, sorted. */
  nodesOf(jobId = 'web'): string[] {
    return this.live(jobId)
      .map(({ nodeId }) => nodeId)
      .sort();
  }

  /** The version of each live copy, sorted. */
  versions(jobId = 'web'): number[] {
    return this.live(jobId)
      .map(({ jobVersion }) => jobVersion)
      .sort((a, b) => a - b);
  }

  liveIds(jobId = 'web'): string[] {
    return this.live(jobId).map(({ id }) => id);
  }

  job(jobId = 'web'): Job & JobSummary & { current: JobVersion } {
    const job = found(this.state.jobs.get(`default/${jobId}`), `job ${jobId}`);
    return { ...job, ...jobSummary(this.state, job), current: currentVersion(this.state, job) };
  }

  /** The job's latest deployment, or the one given as it is now. */
  deployment(of: string | Deployment = 'web'): Deployment & DeploymentStatus {
    const id = typeof of === 'string' ? this.job(of).deploymentId : of.id;
    const deployment = found(this.state.deployments.get(id), 'deployment');
    return Object.assign({}, deployment, deploymentStatus(this.state, deployment));
  }

  /** Why the job's copies fit nowhere; undefined if it is not blocked. */
  blocked(jobId = 'web'): PlacementFailure | undefined {
    return this.state.blockedEvaluationsByJob.get(`default/${jobId}`)[0]?.failures[0];
  }

  node(nodeId: string): Node {
    return found(this.state.nodes.get(nodeId), `node ${nodeId}`);
  }

  drainStatus(nodeId: string): string | undefined {
    return this.node(nodeId).lastDrain?.status;
  }

  /** What each allocation on a draining node waits for. */
  waits(nodeId: string): string[] {
    return drainProgress(this.state, this.node(nodeId), this.nowMs).map(({ reason }) => reason);
  }

  watch(jobId = 'web'): Watch {
    const watch = { fewestServing: Infinity, mostLive: 0 };
    this.observers.push(() => {
      const live = this.live(jobId);
      const serving = live.filter((alloc) => alloc.status === 'running' && alloc.serving);
      watch.fewestServing = Math.min(watch.fewestServing, serving.length);
      watch.mostLive = Math.max(watch.mostLive, live.length);
    });
    return watch;
  }

  private inTouch(): Allocation[] {
    return this.state.allocations
      .all()
      .filter((alloc) => !hasEnded(alloc) && alloc.status !== 'unknown' && assignmentOf(this.state, alloc))
      .sort(oldestFirst);
  }

  private isJudgedByNode(alloc: Allocation): boolean {
    return (assignmentOf(this.state, alloc)?.healthWatch?.check ?? 'manual') !== 'manual';
  }
}

/** Matches a refusal by its code and a part of its message. */
export function refused(code: Refusal['code'], text: string): object {
  return { code, message: expect.stringContaining(text) };
}
