import { expect, test } from '@jest/globals';
import { ACCEPTED, cloudEvent, post, refused } from '../testing/messages.js';
import { jobFile } from '../testing/region.js';
import type { Sites } from '../testing/site.js';

export function inbox({ us, eu }: Sites): void {
  test('a pool is written at the authority, once, and the next message sees it', async () => {
    const event = cloudEvent('pool.apply', 'mailed', {});
    const first = await eu.api.put('inbox', event);
    expect(first.data).toEqual(ACCEPTED);
    const Job = jobFile('mailed', { NodePool: 'mailed' });
    expect(await post(eu.api, 'job.register', 'mailed', { Job })).toEqual(ACCEPTED);
    expect(await post(eu.api, 'pool.delete', 'mailed')).toMatchObject(refused('in region "eu"'));
    await post(eu.api, 'job.stop', 'mailed', { Purge: true });
    expect(await post(eu.api, 'pool.delete', 'mailed')).toEqual(ACCEPTED);
    expect(await eu.api.put('inbox', event)).toEqual(first);
    expect(await us.pools()).not.toContain('mailed');
  });

  test('a job goes to the region that it names', async () => {
    expect(await post(eu.api, 'job.register', 'posted', { Job: jobFile('posted', { Region: 'us' }) })).toEqual(
      ACCEPTED,
    );
    expect([(await us.api.get('job/posted')).status, (await eu.api.get('job/posted')).status]).toEqual([200, 404]);
    expect(await post(eu.api, 'job.stop', 'posted', { Region: 'us', Purge: true })).toEqual(ACCEPTED);
  });

  test('an authority that cannot be reached leaves no receipt, so the message can be sent again', async () => {
    const event = cloudEvent('pool.apply', 'retried', {});
    await us.link.cut();
    expect((await eu.api.send('POST', 'inbox', event)).status).toBe(503);
    await us.link.connect();
    expect((await eu.api.put('inbox', event)).data).toEqual(ACCEPTED);
    await us.api.ok('DELETE', 'node/pool/retried');
  });
}
