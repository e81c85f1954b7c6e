import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import { jobFile } from '../testing/jobs.js';
import type { Scene } from '../testing/visit.js';

export function access(scene: Scene): void {
  test('another region asks for a token, shows what that may see, and forgets it all when the token is deleted', async () => {
    const { visit, guardedUrl } = scene;
    const { page } = visit;
    const root = randomUUID();
    const send = async (route: string, body?: object, method = 'PUT') => {
      const init = { method, headers: { 'X-Nomad-Token': root }, ...(body && { body: JSON.stringify(body) }) };
      const answer = await fetch(`${guardedUrl}/v1/${route}`, init);
      const text = await answer.text();
      if (!answer.ok) throw new Error(text);
      return JSON.parse(text || 'null');
    };
    const run = async (id: string) =>
      send('jobs', { Job: await send('jobs/parse', { JobHCL: jobFile(id, { count: 0 }) }) });
    const signIn = async (secret: string) => {
      await page.getByLabel('Secret ID').fill(secret);
      await page.keyboard.press('Enter');
    };
    await until(async () => (await fetch(`${guardedUrl}/v1/status/leader`)).ok);
    await send('acl/bootstrap', { BootstrapSecret: root });
    await send('acl/policy/reader', { Name: 'reader', Rules: 'namespace "default" { policy = "read" }' });
    const token = await send('acl/token', { Name: 'on call', Type: 'client', Policies: ['reader'] });
    await run('ledger');

    await page.goto('/ui/regions');
    await visit.sees('This is the authority');
    await visit.follow('Open eu');
    await visit.heading('Sign in');

    await page.goto('/ui/jobs?region=eu');
    for (const wrong of ['ключ', randomUUID()]) {
      await signIn(wrong);
      await visit.sees('That token was refused');
    }
    await signIn(token.SecretID);
    await visit.sees('ledger');
    await run('payroll');
    await visit.follow('payroll');
    await page.reload();
    await visit.button('Stop').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click();
    await visit.sees('Permission denied');
    await page.keyboard.press('Escape');
    expect(page.url()).toMatch(/\/ui\/jobs\/payroll@default\?region=eu$/);
    expect(await page.evaluate('localStorage.length')).toBe(0);

    await send(`acl/token/${token.AccessorID}`, undefined, 'DELETE');
    await visit.sees('Your token does not work here');
    expect(await page.getByRole('main').textContent()).not.toContain('payroll');
    await visit.button('Sign out').click();
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
    expect(visit.requests.join()).not.toContain(token.SecretID);
  });
}
