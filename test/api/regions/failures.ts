import type { RequestListener } from 'node:http';
import { expect, test } from '@jest/globals';
import { encodeFeed } from '#libs/domain';
import { jobFile } from '../testing/region.js';
import { refusal, type Sites } from '../testing/site.js';

const deletion = { index: 1e6, pools: [], namespaces: [], deleted: [{ kind: 'pool' as const, name: 'kept' }] };
const feedOf = (region: string) =>
  encodeFeed({ type: 'feed', region, logId: 'x', term: 't', end: 1e6, commits: [deletion] });

const BAD_AUTHORITIES: [string, RequestListener, RegExp][] = [
  ['refuses', (_, response) => response.writeHead(403).end('Permission denied'), /403: "Permission denied"/],
  ['answers with an empty list', (_, response) => response.end('[]'), /cannot be read/],
  ['answers with half a page', (_, response) => response.end(feedOf('us').slice(0, -5)), /Not JSON/],
  ['is another region', (_, response) => response.end(feedOf('ap')), /feed of region "ap"/],
  ['answers with too much', (_, response) => response.end(' '.repeat(5 << 20) + feedOf('us')), /larger than/],
  ['hangs', () => undefined, /no answer within/],
  ['hangs in mid-answer', (_, response) => response.write('{'), /stalled/],
];

export function failures({ us, eu, ap }: Sites) {
  test.each(BAD_AUTHORITIES)('an authority that %s changes nothing, and that is shown', async (_, answer, cause) => {
    await eu.api.put('node/pool/kept', {});
    const before = await eu.api.read('node/pools');
    us.link.answerWith(answer);
    expect(await eu.untilReplication(({ Error }) => cause.test(Error))).toMatchObject({ CaughtUp: false });
    expect(await eu.api.read('node/pools')).toEqual(before);
  });

  test('a cut-off region schedules, refuses shared writes, shows a growing lag, and catches up', async () => {
    await eu.api.put('node/pool/doomed', {});
    await us.link.cut();
    const { LagMs } = await eu.untilReplication(({ Error }) => /ECONNREFUSED/.test(Error));
    await eu.untilReplication((status) => status.LagMs > LagMs);
    expect((await eu.api.read('agent/self')).stats.replication).toMatchObject({ caught_up: 'false' });
    const down = refusal(503, /authoritative region "us" cannot be reached/);
    expect(await eu.api.send('PUT', 'node/pool/refused', {})).toMatchObject(down);
    expect(await eu.api.get('jobs?region=us')).toMatchObject(down);

    await eu.region.addNode('alone');
    await eu.api.put('jobs', { Job: jobFile('alone') });
    await eu.region.settle('alone');
    expect(eu.region.liveCopies('alone')).toHaveLength(1);

    await us.api.ok('DELETE', 'node/pool/doomed');
    // More than one page.
    for (let n = 0; n < 20; n++) await us.api.put(`node/pool/missed-${n}`, { Description: 'x'.repeat(16_000) });
    await us.link.connect();
    await eu.untilReplication(({ CaughtUp }) => CaughtUp);
    expect(await eu.pools()).toEqual(await us.pools());
  });

  test('a write whose answer is lost is not reported as refused', async () => {
    us.link.answerWith((_, response) => response.destroy());
    expect(await eu.api.send('PUT', 'node/pool/unsure', {})).toMatchObject(refusal(504, /may or may not/));
  });

  test('nothing is deleted while a peer does not say whether it uses it', async () => {
    await us.api.put('node/pool/unknown', {});
    const unsaid = refusal(503, /region "eu" did not say/);
    eu.link.answerWith((_, response) => response.end('{}'));
    expect(await us.api.send('DELETE', 'node/pool/unknown')).toMatchObject(unsaid);
    await eu.link.cut();
    expect(await us.api.send('DELETE', 'node/pool/unknown')).toMatchObject(unsaid);
    expect(await us.pools()).toContain('unknown');
    expect(await us.api.send('DELETE', 'node/pool/none')).toMatchObject(refusal(404, /not found/));
  });

  test('a restored authority is read again from its start, though its log has grown past our position', async () => {
    const backup = await us.region.backUp();
    for (const name of ['lost-1', 'lost-2']) await eu.api.put(`node/pool/${name}`, {});
    await us.stop();
    await us.start('us', [eu], backup);
    us.link.target = 0;
    for (const name of ['since-1', 'since-2', 'since-3']) await us.api.put(`node/pool/${name}`, {});
    us.link.target = us.api.running.port;
    await eu.untilPool('since-1');
    expect(await eu.pools()).toEqual(expect.arrayContaining(['lost-1', 'lost-2', 'since-1', 'since-2', 'since-3']));
  });

  test('a wiped authority deletes nothing, and is followed from its new start', async () => {
    await eu.api.put('node/pool/older', {});
    const before = await eu.pools();
    await us.stop();
    await us.start('us', [eu]);
    await eu.api.put('node/pool/newer', {});
    expect(await us.pools()).toEqual(['all', 'default', 'newer']);
    expect(await eu.pools()).toEqual([...before, 'newer'].sort());
    await ap.untilPool('newer');
  });
}
