import { existsSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { MAX_AGENT_MESSAGE_BYTES, refuseCall } from '#libs/client';
import { useAllocationDirectory } from '../testing/artifacts.js';
import { moveDisk, pullDisk } from './inherit.js';
import { readDisk } from './read-disk.js';

const place = useAllocationDirectory();
const TASKS = ['t', 'linked'];
const heir = () => ({ directory: place.root, tasks: TASKS });
const fromOld = (from) => readDisk(`${place.top}/old`, TASKS, from);
const pull = (ask) =>
  pullDisk(
    { staging: `${place.top}/staging`, ask, abort: new AbortController().signal, patienceMs: { unavailable: 1 } },
    heir(),
  );
const listing = (directory) =>
  String(
    place.sh(
      `cd ${directory}; find alloc/data t/local -mindepth 1 ! -type p -printf '%p %y %m %l\n' | sort; cksum alloc/data/big`,
    ),
  );

beforeEach(() => {
  place.sh(`mkdir old; cd old; mkdir -p alloc/data/a/empty alloc/logs t/local t/secrets linked/secrets
    head -c 2000000 /dev/urandom > alloc/data/big; touch alloc/data/a/none alloc/data/a-b alloc/logs/log; mkfifo alloc/data/pipe
    echo run > t/local/run; chmod 500 t/local/run; ln -s ../secrets t/local/link; ln -s secrets linked/local
    echo hunter2 > t/secrets/key; echo hunter2 > linked/secrets/key`);
});

test.each([
  ['on the same node', () => moveDisk(`${place.top}/old`, heir())],
  ['from another', () => pull(fromOld)],
])('the data comes %s as it was, without secrets or logs, and twice does no harm', async (_name, take) => {
  const before = listing('old');
  await take();
  await take();
  expect(listing('root')).toBe(before);
  expect(['t/secrets', 'linked/local/key', 'alloc/logs'].filter((path) => existsSync(`${place.root}/${path}`))).toEqual(
    [],
  );
});

test('chunks fit a message, outlast a refusal, and give no secret whatever the cursor', async () => {
  const sizes = [];
  await pull(async (from) => {
    const reply = sizes.length === 1 ? refuseCall('unavailable', 'away') : await fromOld(from);
    sizes.push(JSON.stringify(reply).length);
    return reply;
  });
  expect(sizes).toHaveLength(4);
  expect(Math.max(...sizes)).toBeLessThan(MAX_AGENT_MESSAGE_BYTES);
  for (const names of [
    ['t', 'secrets', 'key'],
    ['t', 'local', 'link', 'key'],
    ['linked', 'local', 'key'],
  ]) {
    expect(JSON.stringify(await fromOld({ names, offset: 0 }))).not.toContain('key');
  }
});

test('a node that goes away midway leaves an empty disk, not half of one', async () => {
  const ask = async (from) => (from.names.length === 0 ? fromOld(from) : refuseCall('unavailable', 'it is down'));
  await expect(pull(ask)).rejects.toThrow('it is down');
  expect(String(place.sh('find root staging -type f'))).toBe('');
});
