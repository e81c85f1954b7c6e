import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pino } from 'pino';
import type { Outcome } from '#libs/client';
import { State } from '#libs/domain';
import { openFileTopics, type Topics } from '#libs/log';
import { until } from '../../../../../test/support/until.js';
import { Relay } from './relay.js';
import { Seal } from './seal.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-relay-'));
const relays: Relay[] = [];
let topics: Topics;

beforeAll(async () => void (topics = await openFileTopics(directory)));
afterAll(async () => {
  for (const relay of relays) relay.stop();
  await topics.close();
  rmSync(directory, { recursive: true });
});

/** An API instance whose nodes answer at once, or never. */
function instance(nodeIds: string[], answers = true) {
  const [nodes, asked] = [new Set(nodeIds), new Array<string>()];
  const call = ({ nodeId, allocId }) => {
    if (!nodes.has(nodeId)) return undefined;
    asked.push(allocId);
    return new Promise<Outcome>((resolve) => answers && resolve({ kind: 'done' }));
  };
  const host = { holds: (nodeId) => nodes.has(nodeId), call };
  const relay = new Relay({ topics, state: new State() }, host, pino({ enabled: false }), 20);
  relays.push(relay);
  relay.start();
  const restart = (nodeId, allocId) => relay.call({ nodeId, allocId, call: { method: 'restart', task: null } });
  return { relay, nodes, asked, restart };
}

test('a call follows its node to another instance, and is put once', async () => {
  const [caller, first, second] = [instance([]), instance(['moving']), instance([])];
  expect(await caller.restart('moving', 'a')).toEqual({ kind: 'done' });
  await topics.append('relay', ['not a post']);
  first.nodes.clear();
  second.nodes.add('moving');
  expect(await caller.restart('moving', 'b')).toEqual({ kind: 'done' });
  expect([first.asked, second.asked]).toEqual([['a'], ['b']]);
  expect(await caller.restart('nowhere', 'c')).toBeUndefined();
});

test.each([true, false])(
  'a call fails when its holder dies, and is not repeated (node returns: %s)',
  async (returns) => {
    const nodeId = `node-${returns}`;
    const [caller, holder] = [instance([]), instance([nodeId], false)];
    const outcome = caller.restart(nodeId, 'a');
    await until(() => holder.asked.length > 0);
    holder.relay.stop();
    if (returns) caller.nodes.add(nodeId);
    expect(await outcome).toMatchObject({ code: 'unavailable', message: expect.stringContaining('may still act') });
    expect(caller.asked).toEqual([]);
  },
);

test('only its addressee opens a box, and only unchanged', () => {
  const [a, b, c] = [new Seal(), new Seal(), new Seal()];
  const box = a.close(b.publicKey, 'hüsh');
  expect(b.open(a.publicKey, box)).toBe('hüsh');
  expect(() => c.open(a.publicKey, box)).toThrow();
  expect(() => a.open(b.publicKey, box)).toThrow();
  expect(() => b.open(a.publicKey, btoa(`${atob(box)}x`))).toThrow();
});
