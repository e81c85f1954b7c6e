import { expect, test } from '@jest/globals';
import { freePort } from '../../../apps/cli/src/dev/ports.js';
import { Api } from '../testing/api.js';
import { jobFile } from '../testing/region.js';
import { refusal, type Sites } from '../testing/site.js';

export function forwarding({ us, eu, ap }: Sites) {
  test('regions and their servers are listed', async () => {
    expect(await eu.api.read('regions')).toEqual(['ap', 'eu', 'us']);
    await ap.link.cut();
    const { Members } = await eu.api.read('agent/members');
    expect(Members.map(({ Tags, Status }) => `${Tags.region} ${Status}`)).toEqual([
      'eu alive',
      'ap failed',
      'us alive',
    ]);
    expect(await eu.api.read('status/leader?region=us')).toBe(`${Members[2].Addr}:${Members[2].Tags.port}`);
  });

  test.each([
    ['by-body', 'us', 'ap', 'eu', 'us'],
    ['by-query', '', 'ap', 'us', 'ap'],
    ['by-job', '', '', 'us', 'us'],
    ['by-local-body', 'eu', 'us', 'ap', 'eu'],
    ['by-global', '', '', 'global', 'eu'],
  ])('the job %s, with body "%s", query "%s" and its own "%s", goes to %s', async (id, body, query, own, home) => {
    await eu.api.put(`jobs?region=${query}`, { Region: body, Job: jobFile(id, { Region: own }) });
    for (const { name, api } of [us, eu, ap]) expect((await api.ids('jobs')).includes(id)).toBe(name === home);
    expect(await eu.api.read(`job/${id}?region=${home}`)).toMatchObject({ Region: home });
  });

  test('an unknown region has no path, and errors come back as they are', async () => {
    expect(await eu.api.get('jobs?region=mars')).toMatchObject(refusal(400, /^No path to region "mars"/));
    const Job = jobFile('lost', { Region: 'constructor' });
    expect(await eu.api.send('PUT', 'jobs', { Job })).toMatchObject(refusal(400, /^No path to region/));
    expect(await eu.api.get('job/none?region=us')).toMatchObject(refusal(404, /^job not found$/));
    expect(await eu.api.get('node/%2e%2e/x?region=us')).toMatchObject(refusal(400, /cannot be forwarded/));
    expect(await eu.api.get('nothing?region=ap')).toMatchObject(refusal(404, /no route/));
    expect(ap.link.seen.at(-1)?.url).toBe('/v1/nothing?region=ap');
  });

  test('a blocking query is held by the other region, with its headers, until it wakes or its client leaves', async () => {
    const { index } = await eu.api.get('jobs?region=ap');
    const leaving = new AbortController();
    const left = eu.api.get(`jobs?region=ap&index=${index}`, { signal: leaving.signal }).catch(() => 'left');
    await ap.api.untilBlocked(1);
    leaving.abort();
    expect(await left).toBe('left');
    await ap.api.untilBlocked(0);

    const held = eu.api.get(`jobs?region=ap&index=${index}`, { headers: { 'X-Nomad-Token': 'secret' } });
    await ap.api.untilBlocked(1);
    expect(ap.link.seen.at(-1)?.headers['x-nomad-token']).toBe('secret');
    expect(await ap.region.run(jobFile('awaited'))).toBeLessThanOrEqual((await held).index);
  });

  test("an API that stops answers a blocking query with the other region's present state", async () => {
    const settings = { authoritativeRegion: 'us', peers: new Map([us, ap].map(({ name, link }) => [name, link.url])) };
    const noDatabase = { url: `postgres://127.0.0.1:${await freePort()}/none` };
    const leaving = await Api.listen(eu.region, noDatabase, settings);
    const { index, json } = await ap.api.get('jobs');
    const held = leaving.get(`jobs?region=ap&index=${index}`);
    await ap.api.untilBlocked(1);
    await leaving.running.stop();
    expect(await held).toMatchObject({ status: 200, json });
  });

  test('an address that leads to the wrong region is found out', async () => {
    ap.link.answerWith((request, response) => ap.link.pass(request, response, eu.link.target));
    expect(await eu.api.get('jobs?region=ap')).toMatchObject(refusal(502, /"ap" leads to region "eu"/));
  });

  test('two regions that take each other for the authority do not pass a write round for ever', async () => {
    const settings = { authoritativeRegion: 'eu', peers: new Map([['eu', eu.link.url]]) };
    const confused = await Api.listen(us.region, { directory: `${us.region.directory}/confused` }, settings);
    try {
      us.link.answerWith((request, response) => us.link.pass(request, response, confused.running.port));
      expect(await eu.api.send('PUT', 'node/pool/round', {})).toMatchObject(refusal(508, /eu -> us -> eu/));
      expect((await confused.read('replication')).Error).toMatch(/reconciler does not follow region "eu"/);
    } finally {
      await confused.running.stop();
    }
  });
}
