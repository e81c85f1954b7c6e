import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { freePort, startCluster } from '../support/cluster.js';
import { DevRunner } from '../support/dev-runner.js';
import { access } from './stories/access.js';
import { drains } from './stories/drains.js';
import { jobs } from './stories/jobs.js';
import { navigation } from './stories/navigation.js';
import { safety } from './stories/safety.js';
import { launchChromium, Visit, type Scene } from './testing/visit.js';

const scene = {} as Scene;
let browser: Browser | undefined;
let guarded: DevRunner | undefined;
let directory: string;

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'drover-ui-'));
  guarded = new DevRunner('embedded', directory, await freePort(), 0, ['--region=eu', '--acl']);
  scene.guardedUrl = guarded.url;
  const starts = [
    guarded.start(),
    launchChromium().then((launched) => (browser = launched)),
    startCluster('embedded', { nodes: 2, flags: ['--region=us', `--peer=eu=${guarded.url}`] }).then(
      (cluster) => (scene.cluster = cluster),
    ),
  ];
  await Promise.allSettled(starts);
  await Promise.all(starts);
});

afterAll(async () => {
  await Promise.all([browser?.close(), scene.cluster?.stop(), guarded?.stop()]);
  await rm(directory, { recursive: true, force: true, maxRetries: 10 });
});

beforeEach(async () => {
  scene.visit = await Visit.begin(browser!, scene.cluster.url);
});

// In every test, no script fails, the policy blocks nothing, and no request leaves the origin.
afterEach(async () => {
  const { visit, cluster } = scene;
  await visit.context.close();
  for (const { ID, Namespace } of await cluster.get<{ ID: string; Namespace: string }[]>('/v1/jobs?namespace=*')) {
    await cluster.delete(`/v1/job/${encodeURIComponent(ID)}?namespace=${Namespace}&purge=true`);
  }
  expect(visit.faults).toEqual([]);
  expect(visit.requests.filter((url) => !url.startsWith(`${cluster.url}/`))).toEqual([]);
});

describe('jobs', () => jobs(scene));
describe('drains and the fleet', () => drains(scene));
describe('safety', () => safety(scene));
describe('regions and tokens', () => access(scene));
describe('finding the way', () => navigation(scene));
