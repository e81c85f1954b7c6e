import { expect, test } from '@jest/globals';
import { deploy, nodeNamed } from '../testing/jobs.js';
import type { Scene } from '../testing/visit.js';

export function drains(scene: Scene): void {
  test('a drain is seen before, during and after, with its outage and its surge on the chart', async () => {
    const { visit, cluster } = scene;
    const { page } = visit;
    const [from, to] = [await nodeNamed(cluster, 'node-1'), await nodeNamed(cluster, 'node-2')];
    const chart = (name: string) => page.getByRole('img', { name: `Available copies of ${name}` }).waitFor();
    // With nowhere to go, the drain is held until the test opens the other node.
    await cluster.put(`/v1/node/${to}/eligibility`, { Eligibility: 'ineligible' });
    await Promise.all([
      deploy(cluster, 'pair', { count: 2, group: 'meta { drover_surge = "1" }' }),
      deploy(cluster, 'solo'),
    ]);

    await page.goto('/ui/clients');
    await visit.follow('node-1');
    await visit.follow('Drain…');
    await visit.sees('Not safe: this would cause an outage');
    expect(await cluster.get(`/v1/node/${from}/drain`)).toMatchObject({ Status: 'none' });
    await page.getByLabel('Reason').fill('new kernel');
    await visit.button('Drain anyway').click();
    await page
      .getByRole('dialog')
      .getByText(/no copy would be up of: .*solo/)
      .waitFor();
    await visit.confirm('Drain anyway');

    await visit.sees('Draining: new kernel');
    await visit.sees('Still to leave: 2');
    await chart('solo: 1 at first, 0 at the lowest, 0 at last');
    await cluster.put(`/v1/node/${to}/eligibility`, { Eligibility: 'eligible' });
    await visit.sees('Drain complete');

    await page.reload();
    await chart('pair: 2 at first, 2 at the lowest, 2 at last');
    await chart('solo: 1 at first, 0 at the lowest');
    expect(await page.getByRole('figure').filter({ hasText: 'outage' }).getByRole('link').allTextContents()).toEqual([
      'solo',
    ]);
    await visit.act('Mark eligible');
    await visit.tab('Timeline');
    await visit.sees('was told to drain with a deadline of 1h: new kernel');
  });

  test('a pool is drained a node at a time, and that is cancelled', async () => {
    const { visit, cluster } = scene;
    await deploy(cluster, 'held', { group: 'meta { drover_surge = "1" }' });
    await visit.page.goto('/ui/pools/default/drain');
    await visit.sees('There is nowhere to go for copies of: held');
    await visit.act('Drain anyway');
    await visit.sees(/Drain \w+ of node pool default started: 2 nodes, 1 at a time/);
    await visit.page.getByRole('img', { name: 'Available copies of held: 1 at first' }).waitFor();
    await visit.act('Cancel drain');
    await visit.sees('was cancelled');
    expect(await cluster.get('/v1/drains')).toMatchObject([{ Status: 'canceled' }]);
    for (const { ID } of await cluster.nodes())
      await cluster.put(`/v1/node/${ID}/eligibility`, { Eligibility: 'eligible' });
  });

  test('a fleet is planned and applied, and its members say what they wait for', async () => {
    const { visit } = scene;
    await visit.page.goto('/ui/fleet');
    await visit.follow('Write a spec');
    const editor = visit.page.getByLabel('Fleet spec');
    await editor.fill('{ "NodePools": [{ "Name": "blue", "Replica": 1 }] }');
    await visit.button('Plan').click();
    await visit.page
      .getByRole('alert')
      .getByText(/Replica/)
      .waitFor();
    await editor.fill('{ "NodePools": [{ "Name": "blue", "Replicas": 1, "Provider": "command" }] }');
    await visit.button('Plan').click();
    await visit.act('Apply');
    await visit.sees('0 ready, 1 wanted');
    await visit.page
      .getByRole('row')
      .filter({ hasText: 'creating' })
      .getByText(/provider/)
      .waitFor();
  });
}
