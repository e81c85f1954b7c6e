import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { deploy, jobFile, submit } from '../testing/jobs.js';
import type { Scene } from '../testing/visit.js';

const MARKUP = `"><img/src=x/onerror=alert(1)><script>alert(2)</script>`;
/** Also all that has a meaning in an address. */
const NAME = `${MARKUP}%2F?a=b#c@d/versions`;

export function safety(scene: Scene): void {
  test("users' text stays text, on every page that shows it", async () => {
    const { visit, cluster } = scene;
    const { page } = visit;
    const showsAsText = async (text: string) => {
      await visit.sees(text);
      expect(await page.locator('body :is(img, script)').count()).toBe(0);
    };
    await deploy(cluster, NAME, { says: `said ${MARKUP}` });
    await submit(cluster, jobFile(NAME, { says: `said ${MARKUP}`, job: `meta { note = ${JSON.stringify(MARKUP)} }` }));
    await cluster.put('/v1/node/pool/odd', { Description: MARKUP });
    await cluster.put('/v1/var/odd/one', { Items: { key: MARKUP } });

    for (const list of ['', '/allocations', '/deployments', '/evaluations', '/jobs']) {
      await page.goto(`/ui${list}`);
      await showsAsText(NAME);
    }
    await visit.follow(NAME);
    await page.reload();
    await visit.heading(NAME);
    await visit.tab('Versions');
    await showsAsText(`Meta[note] = ${MARKUP}`);
    await visit.tab('Timeline');
    await showsAsText(`Job ${NAME} was registered`);
    await visit.tab('Allocations');
    await visit.follow('Logs');
    await showsAsText(`said ${MARKUP}`);
    await page.goto('/ui/pools/odd');
    await showsAsText(MARKUP);
    await page.goto('/ui/variables/var/odd/one@default');
    await visit.button('Show values').click();
    await showsAsText(MARKUP);
    // From the address, by way of the API's refusal.
    await page.goto(`/ui/pools/odd/timeline?at=${encodeURIComponent('<img/src=x>')}`);
    await showsAsText('<img/src=x>');
  });

  test('another site may link to a page, but not frame it; and the page can neither make markup nor call out', async () => {
    const { visit, cluster } = scene;
    const { page } = visit;
    const asked: string[] = [];
    const other = createServer((request, response) => {
      asked.push(request.url!);
      response.setHeader('Content-Type', 'text/html').end(`<a href="${cluster.url}/ui/clients">nodes</a>`);
    }).listen(0, '127.0.0.1');
    try {
      await once(other, 'listening');
      const elsewhere = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
      await page.goto(elsewhere);
      await page.getByRole('link').click();
      await visit.sees('node-1');

      await expect(page.evaluate(`document.body.innerHTML = '<b>'`)).rejects.toThrow(/TrustedHTML/);
      await expect(page.evaluate(`fetch('${elsewhere}/leak', { mode: 'no-cors' })`)).rejects.toThrow(/fetch/);
      expect(asked).not.toContain('/leak');
    } finally {
      other.close().closeAllConnections();
      await page.close();
      // They are the point here.
      visit.faults.length = visit.requests.length = 0;
    }

    const link = { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' };
    const statusOf = async (path: string, headers: Record<string, string>) =>
      (await once(get(cluster.url + path, { headers }), 'response'))[0].resume().statusCode;
    expect(await statusOf('/ui/jobs', link)).toBe(200);
    expect(await statusOf('/ui/jobs', { ...link, 'Sec-Fetch-Dest': 'iframe' })).toBe(403);
    expect(await statusOf('/ui/jobs', { ...link, Host: 'page.test' })).toBe(403);
    expect(await statusOf('/v1/jobs', link)).toBe(403);
    expect(await statusOf('/ui/assets/..%2F..%2F..%2F..%2Fpackage.json', {})).toBe(404);
  });
}
