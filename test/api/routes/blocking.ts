import { expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile, service } from '../testing/region.js';

export function blocking(stack: Stack): void {
  test('a read waits for its own object, and not for others', async () => {
    const { api, region } = stack;
    await api.put('namespace/watched', {});
    const { index } = await api.get('namespace/watched');
    const blocked = api.get(`namespace/watched?index=${index}`);
    await api.untilBlocked(1);
    await api.put('namespace/unwatched', {});
    await region.run(jobFile('unwatched'));
    const write = await api.send('PUT', 'namespace/watched', { Description: 'changed' });
    expect(await blocked).toMatchObject({
      index: write.index,
      json: { Description: 'changed', ModifyIndex: write.index },
    });
  });

  test("given a later write's index, it waits for its object's next change", async () => {
    const { api } = stack;
    await api.put('namespace/early', {});
    const later = await api.send('PUT', 'namespace/later', {});
    const blocked = api.get(`namespace/early?stale&index=${later.index}`);
    await api.untilBlocked(1);
    await api.put('namespace/early', { Description: 'next' });
    expect((await blocked).json.Description).toBe('next');
  });

  test('at the end of its wait it answers as usual, with a 404 too', async () => {
    const now = await stack.api.get('namespace/default');
    const waited = await stack.api.get(`namespace/default?index=${now.index}&wait=50ms`);
    expect(waited).toMatchObject({ status: 200, index: now.index, text: now.text });
    expect((await stack.api.get('job/never?index=99999999&wait=0.05s')).status).toBe(404);
  });

  test('a missing object is waited for', async () => {
    const { index } = await stack.api.get('job/coming');
    const blocked = stack.api.get(`job/coming?index=${index}`);
    await stack.api.untilBlocked(1);
    await stack.region.run(jobFile('coming'));
    expect((await blocked).json.ID).toBe('coming');
  });

  test("a removal raises a list's index and wakes all who wait on it", async () => {
    const { api } = stack;
    await api.put('node/pool/doomed', {});
    const { index } = await api.get('node/pools?prefix=doomed');
    const blocked = Array.from({ length: 50 }, () => api.get(`node/pools?prefix=doomed&index=${index}`));
    await api.untilBlocked(50);
    const removal = await api.send('DELETE', 'node/pool/doomed');
    for (const answer of await Promise.all(blocked)) expect(answer).toMatchObject({ json: [], index: removal.index });
  });

  test("a service's index moves when its copies do, the last one's leaving included", async () => {
    const { api, region } = stack;
    await region.run(jobFile('leaving'));
    const { id } = region.liveCopies('leaving')[0]!;
    const registered = await region.report(id, { services: [service('leaving')] });
    await region.report(id, { description: 'nothing that discovery shows' });
    expect((await api.get('service/leaving')).index).toBe(registered);

    const blocked = api.get(`service/leaving?index=${registered}`);
    await api.untilBlocked(1);
    await api.ok('DELETE', 'job/leaving');
    const answer = await blocked;
    expect(answer.json).toEqual([]);
    expect(answer.index).toBeGreaterThan(registered);
  });

  test('a client that goes away is forgotten', async () => {
    const client = new AbortController();
    const blocked = stack.api.get('jobs?index=99999999', { signal: client.signal }).catch(() => 'gone');
    await stack.api.untilBlocked(1);
    client.abort();
    await stack.api.untilBlocked(0);
    expect(await blocked).toBe('gone');
  });
}
