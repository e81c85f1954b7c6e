import { expect, test } from '@jest/globals';
import { deploy, jobFile, submit } from '../testing/jobs.js';
import type { Scene } from '../testing/visit.js';

export function jobs(scene: Scene): void {
  test('a job is written, planned and run, and its log and its reasons are read', async () => {
    const { visit, cluster } = scene;
    const { page } = visit;
    await page.goto('/ui/jobs');
    await visit.sees('No jobs yet');
    await visit.follow('Run a job');
    await page.getByLabel('Job file').fill('job "shop" {\n  grup "main" {}\n}');
    await visit.button('Plan').click();
    await visit.sees(/input\.hcl:2/);

    await page.getByLabel('Job file').fill(jobFile('shop', { count: 2, says: 'open for business' }));
    await page.keyboard.press('Control+Enter');
    await visit.sees('2 new');
    expect((await cluster.request('/v1/job/shop')).status).toBe(404);
    await visit.button('Run').click();
    await visit.heading('shop');
    await visit.sees('2 running');

    await visit.follow('Logs');
    await visit.sees('open for business');
    await visit.button('stderr').click();
    await visit.sees('oops');
    await visit.tab('Overview');
    await visit.sees('Job shop was registered as version 0');
  });

  test('an edit withdraws the plan, outlasts a look elsewhere, and is not run over a newer version', async () => {
    const { visit, cluster } = scene;
    const editor = visit.page.getByLabel('Job file');
    await submit(cluster, jobFile('draft', { count: 0 }));
    await visit.page.goto('/ui/jobs/draft@default/definition');
    expect(await editor.inputValue()).toBe(jobFile('draft', { count: 0 }));
    await visit.button('Plan').click();
    await visit.sees('No difference');
    await editor.fill(jobFile('draft', { count: 0, says: 'mine' }));
    await visit.button('Run').waitFor({ state: 'detached' });

    await visit.tab('Versions');
    await visit.tab('Definition');
    await visit.button('Plan').click();
    await visit.sees('Env[SAYS] = mine');
    await submit(cluster, jobFile('draft', { count: 0, says: 'theirs' }));
    await visit.button('Run').click();
    await visit.page.getByRole('alert').getByText(/index/i).waitFor();
    expect(await cluster.get('/v1/job/draft')).toMatchObject({ Version: 1 });
  });

  test('a job that came without a file is edited as JSON, stopped and started', async () => {
    const { visit, cluster } = scene;
    await cluster.put('/v1/jobs', {
      Job: await cluster.put('/v1/jobs/parse', { JobHCL: jobFile('bare', { count: 0 }) }),
    });
    await visit.page.goto('/ui/jobs/bare@default/definition');
    await visit.sees('Job file (JSON)');
    await visit.button('Plan').click();
    await visit.sees('No difference');
    await visit.act('Stop');
    await visit.act('Start');
    expect(await cluster.get('/v1/job/bare')).toMatchObject({ Version: 2, Stop: false });
  });

  test('the overview follows what others do, and leads to why a job is not placed', async () => {
    const { visit, cluster } = scene;
    await visit.page.goto('/');
    await visit.sees('node-2');
    await submit(cluster, jobFile('small'));
    await visit.page.getByRole('listitem').filter({ hasText: 'node-' }).getByRole('link', { name: 'small' }).waitFor();
    await submit(cluster, jobFile('huge', { count: 2, memory: 1_000_000 }));
    await visit.sees('2 copies cannot be placed');
    await visit.follow('huge');
    await visit.sees('Not enough memory is free on 2 nodes');
  });

  test('a canary is promoted, the next is failed, and the versions show what changed', async () => {
    const { visit, cluster } = scene;
    await deploy(cluster, 'api', { canary: 1, says: 'one' });
    await submit(cluster, jobFile('api', { canary: 1, says: 'two' }));
    await visit.page.goto('/ui/jobs/api@default');
    await visit.follow('The deployment of version 1');
    await visit.heading('api, version 1');
    await visit.act('Promote');
    await visit.sees('Deployment completed successfully');
    await visit.page.getByRole('img', { name: 'Available copies of api: 1 at first, 1 at the lowest' }).waitFor();

    await submit(cluster, jobFile('api', { canary: 1, says: 'three' }));
    await visit.follow('api');
    await visit.act('Fail');
    await visit.sees('The deployment of version 2 failed');

    await visit.tab('Versions');
    const newest = visit.page.getByRole('group', { name: 'Changes' }).first();
    await newest.getByText('Env[SAYS] = three').waitFor();
    expect(await newest.textContent()).toMatch(/-Env\[SAYS] = two\s*\+Env\[SAYS] = three/);
    await visit.act('Revert');
    expect(await cluster.get('/v1/job/api')).toMatchObject({
      Version: 3,
      TaskGroups: [{ Tasks: [{ Env: { SAYS: 'two' } }] }],
    });
  });

  test('a timeline says who, steps back in time, and outlives its job', async () => {
    const { visit, cluster } = scene;
    const { page } = visit;
    for (const priority of [11, 22])
      await submit(cluster, jobFile('past', { count: 0, job: `priority = ${priority}` }));
    await cluster.delete('/v1/job/past?purge=true');
    const shows = (text: string) =>
      page.getByRole('region', { name: 'The object' }).getByText(text, { exact: true }).waitFor();

    await page.goto('/ui/jobs/past@default');
    await visit.follow('its timeline');
    await shows('It no longer exists');
    await visit.sees('anonymous@127.0.0.1');
    await page.keyboard.press('[');
    await shows('22');
    await visit.button('Job past was registered as version 0').click();
    await shows('11');
    await page.reload();
    await shows('11');
    await page.getByLabel('Go to a time').fill('2001-01-01T00:00');
    await shows('It did not exist then');
    await visit.button('Later').click();
    await shows('11');
  });
}
