import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { until } from '../../support/cluster.js';
import { commandLinesWith } from '../../support/processes.js';
import { job, web } from '../testing/job-files.js';

export const pool = (Name, Replicas, more = {}) => ({ Name, Replicas, Joins: 'web', Provider: 'process', ...more });

export const specOf = (...NodePools) => ({ NodePools });

export const membersOf = (status, name?) =>
  status.Pools.filter(({ Name }) => !name || Name === name).flatMap(({ Members }) => Members);

export const memberIds = (status, name?) =>
  membersOf(status, name)
    .map(({ ID }) => ID)
    .sort();

export const isLeaving = ({ Status }) => Status === 'draining' || Status === 'releasing';

export const webJob = (id, options) => job(id, 'node_pool = "web"', web(id, options));

/** The fleet of an operator's cluster, by its API and by the processes that really run. */
export class Fleet {
  constructor(private readonly operator) {}

  get directory() {
    return join(this.operator.cluster.runner.dataDir, 'members');
  }

  status() {
    return this.operator.cluster.get('/v1/fleet');
  }

  apply(spec, query = '') {
    return this.operator.cluster.put(`/v1/fleet${query}`, spec);
  }

  plan(spec) {
    return this.operator.cluster.post('/v1/fleet/plan', spec);
  }

  until(condition) {
    const check = async () => {
      const status = await this.status();
      if (condition(status)) return status;
      throw new Error(`It is ${JSON.stringify(status)}`);
    };
    return until(check, { what: `the fleet to meet ${condition}`, pollMs: 25 });
  }

  untilConverged() {
    return this.until(({ Converged }) => Converged);
  }

  async converge(spec, query?) {
    await this.apply(spec, query);
    return this.untilConverged();
  }

  /** Purges every job, and makes the fleet match `spec`. */
  async startFrom(spec) {
    const { cluster } = this.operator;
    for (const { ID } of await cluster.get('/v1/jobs')) await cluster.delete(`/v1/job/${ID}?purge=true`);
    return this.converge(spec, '?force=true');
  }

  /** Agents and tasks' wrappers, which all name their member's directory. */
  processes() {
    return commandLinesWith(`${this.directory}/`);
  }

  /** Each member has one node and one directory, and nothing is left of any other. */
  async expectOnly(status) {
    const ids = memberIds(status);
    const owners = this.processes().map(({ line }) => /\/members\/([^/]+)/.exec(line)[1]);
    expect([...new Set(owners)].sort()).toEqual(ids);
    expect(readdirSync(this.directory).sort()).toEqual(['.lock', ...ids]);
    const nodeIds = (await this.operator.cluster.nodes()).map(({ ID }) => ID);
    expect(nodeIds.sort()).toEqual(
      membersOf(status)
        .map(({ NodeID }) => NodeID)
        .sort(),
    );
    expect(status.Strays).toEqual([]);
  }

  /** Runs `work`, and returns the most members that were seen at once meanwhile: in all, and on their way out. */
  async peaksDuring(work) {
    const peaks = { members: 0, leaving: 0 };
    let over = false;
    const look = async () => {
      const members = await this.status().then(membersOf, () => []);
      peaks.members = Math.max(peaks.members, members.length);
      peaks.leaving = Math.max(peaks.leaving, members.filter(isLeaving).length);
      return over;
    };
    await Promise.all([until(look, { timeoutMs: Infinity }), work().finally(() => (over = true))]);
    return peaks;
  }
}
