import { expect, test } from '@jest/globals';
import { samplesIn } from '../../support/scrape.js';
import { until } from '../../support/until.js';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

export function metrics(stack: Stack): void {
  const scrape = async () => samplesIn((await stack.api.get('metrics?format=prometheus')).text);

  test('blocked work, deployments and commits are counted', async () => {
    const before = await scrape();
    await stack.api.put('jobs', { Job: jobFile('fits-nowhere', { count: 3, Datacenters: ['moon'] }) });
    const during = await scrape();
    const rise = (name: string): number => during[name]! - before[name]!;
    expect(rise('drover_blocked_evaluations')).toBe(1);
    expect(rise('drover_blocked_allocations')).toBe(3);
    expect(rise('drover_deployments_active{status="running"}')).toBe(1);
    expect(rise('drover_commit_latency_seconds_count')).toBeGreaterThanOrEqual(1);
    await until(async () => (await scrape()).drover_blocked_oldest_seconds! > 0);
    await stack.region.purge('fits-nowhere');
    expect((await scrape()).drover_blocked_evaluations).toBe(before.drover_blocked_evaluations);
  });

  test('a drain shows until it ends', async () => {
    const nodeId = await stack.region.addNode('measured', { datacenter: 'measured' });
    await stack.region.run(jobFile('measured', { Datacenters: ['measured'] }));
    await stack.region.settle('measured');
    const before = await scrape();
    await stack.api.put(`node/${nodeId}/drain`, { DrainSpec: { Deadline: 3600e9 } });
    expect(await scrape()).toMatchObject({
      drover_drains_active: before.drover_drains_active! + 1,
      drover_drain_remaining_allocations: before.drover_drain_remaining_allocations! + 1,
      drover_nodes_eligible: before.drover_nodes_eligible! - 1,
    });
    await stack.region.purge('measured');
    await stack.api.put(`node/${nodeId}/purge`);
    expect((await scrape()).drover_drains_active).toBe(before.drover_drains_active);
  });

  test('lag comes down to zero', async () => {
    const lags = async () => Object.entries(await scrape()).filter(([name]) => /^drover_.*_lag_/.test(name));
    await until(async () => (await lags()).every(([, value]) => value === 0));
    expect(await lags()).toHaveLength(5);
  });

  test("without a format the answer is Nomad's JSON, and an unknown one is refused", async () => {
    const { Gauges, Counters, Samples } = await stack.api.read('metrics');
    expect(Gauges).toContainEqual({ Name: 'drover_writer_info', Value: 1, Labels: { writer: 'test' } });
    expect(Counters).toContainEqual(expect.objectContaining({ Labels: { outcome: 'accepted' } }));
    expect(Samples.find(({ Name }) => Name === 'drover_commit_latency_seconds').Count).toBeGreaterThan(0);
    expect(await stack.api.get('metrics?format=xml')).toMatchObject({
      status: 400,
      text: expect.stringMatching('xml'),
    });
  });
}
