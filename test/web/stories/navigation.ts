import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import { deploy, jobFile, nodeNamed, submit } from '../testing/jobs.js';
import type { Scene } from '../testing/visit.js';

export function navigation(scene: Scene): void {
  test('the links that the nomad CLI prints lead to their pages', async () => {
    const { visit, cluster } = scene;
    await cluster.put('/v1/namespace/team', {});
    await submit(cluster, jobFile('etl/nightly', { job: 'namespace = "team"' }));
    await cluster.put('/v1/var/etl/key?namespace=team', { Items: { a: 'b' } });
    const idIn = async (list: string) => (await cluster.get<{ ID: string }[]>(`/v1/${list}?namespace=team`))[0]!.ID;
    const evalId = await idIn('evaluations');
    const pages = {
      'job status': 'Jobs',
      'job status etl/nightly': 'etl/nightly',
      [`deployment status ${await idIn('deployments')}`]: 'etl/nightly',
      [`alloc status ${await idIn('allocations')}`]: 'etl/nightly.main[0]',
      [`eval status ${evalId}`]: evalId.slice(0, 8),
      [`node status ${await nodeNamed(cluster, 'node-1')}`]: 'node-1',
      'var get -out=table etl/key': 'etl/key',
      'server members': 'Regions',
    };
    const env = { NOMAD_CLI_SHOW_HINTS: 'true', NOMAD_NAMESPACE: 'team' };
    for (const [command, heading] of Object.entries(pages)) {
      const { output } = await cluster.nomadWith({ env }, ...command.split(' '));
      expect(output).toContain('Web UI: ');
      await visit.page.goto(/Web UI: (\S+)/.exec(output)![1]!);
      await visit.heading(heading);
      // Only what was found has any.
      await visit.page.locator('main :is(td, dd)').first().waitFor();
    }
  });

  test('the keyboard alone finds a job, and opens it', async () => {
    const { visit, cluster } = scene;
    const { keyboard } = visit.page;
    await Promise.all([submit(cluster, jobFile('alpha', { count: 0 })), deploy(cluster, 'beta')]);
    await visit.page.goto('/ui');
    await visit.heading('Overview');
    await keyboard.type('gj');
    await visit.page.getByRole('row', { name: 'alpha' }).waitFor();
    await keyboard.type('jj');
    await keyboard.press('Enter');
    await visit.heading('beta');

    const [alloc] = await cluster.allocations('beta');
    await keyboard.press('/');
    await visit.page.getByRole('dialog').waitFor();
    await keyboard.type(alloc!.ID.slice(0, 8));
    await visit.page.getByRole('option', { name: 'beta.main[0]' }).waitFor();
    await keyboard.press('Enter');
    await visit.heading('beta.main[0]');

    await keyboard.type('gn');
    await visit.heading('Nodes');
    await keyboard.type('fbeta');
    await until(async () => (await visit.page.getByRole('row').count()) === 2);
    await visit.sees(alloc!.NodeName);
    expect(visit.page.url()).toMatch(/\/ui\/clients\?q=beta$/);
  });

  test('the theme follows the system until one is chosen, and that is kept', async () => {
    const { visit } = scene;
    const isDark = async () =>
      /^rgb\(\d\d?,/.test(await visit.page.evaluate('getComputedStyle(document.body).backgroundColor'));
    await visit.page.emulateMedia({ colorScheme: 'dark' });
    await visit.page.goto('/ui/nowhere');
    await visit.heading('No such page');
    expect(await isDark()).toBe(true);
    await visit.button('Theme: system').click();
    await visit.page.reload();
    await visit.button('Theme: light').waitFor();
    expect(await isDark()).toBe(false);
  });

  test('through an outage the page says that it is old, and afterwards it is live again', async () => {
    const { visit, cluster } = scene;
    await submit(cluster, jobFile('before', { count: 0 }));
    await visit.page.goto('/ui/jobs');
    await visit.sees('before');
    await cluster.halt();
    try {
      await visit.sees('may be out of date');
      await visit.sees('before');
    } finally {
      await cluster.resume();
    }
    await submit(cluster, jobFile('after', { count: 0 }));
    await visit.sees('after');
    await visit.page.getByText('Live', { exact: true }).waitFor();
  });
}
