import { expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';
import { unrouted } from '../testing/routing.js';

export function repeats(stack: Stack): void {
  test.each(['job/again', 'job/again/summary?stale', 'job/again?pretty'])(
    'a repeat of %s is answered as the first was, until a write',
    async (route) => {
      const { api } = stack;
      await api.put('jobs', { Job: jobFile('again', { Meta: { note: 'größe' } }) });
      const first = await api.get(route);
      const repeat = await unrouted(() => api.get(route));
      expect(repeat).toEqual({ ...first, headers: { ...first.headers, date: expect.any(String) } });

      const { JobModifyIndex } = await api.put('jobs', { Job: jobFile('again', { count: 2 }) });
      expect((await api.get(route)).index).toBeGreaterThanOrEqual(JobModifyIndex);
      await unrouted(() => api.get(route));
      await api.ok('DELETE', 'job/again?purge=true');
      expect((await api.get(route)).status).toBe(404);
    },
  );

  test('a request that differs in a header, or asks to wait, is no repeat', async () => {
    const { api } = stack;
    await api.put('jobs', { Job: jobFile('twice') });
    const { index } = await unrouted(() => api.get('job/twice'));
    expect((await api.get('job/twice', { headers: { Origin: 'http://elsewhere.test' } })).status).toBe(403);
    expect((await api.get('job/twice', { headers: { Host: 'elsewhere.test' } })).status).toBe(403);

    await api.get(`job/twice?index=${index}&wait=1ms`);
    const blocked = api.get(`job/twice?index=${index}`);
    await api.untilBlocked(1);
    await api.ok('DELETE', 'job/twice?purge=true');
    expect((await blocked).status).toBe(404);
  });
}
