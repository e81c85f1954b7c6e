import { expect, test } from '@jest/globals';
import { Cluster, configureScheduler, refused, registerJob, scaleJob, service, stopJob } from '../testing/index.js';
import { versionsOf } from './lookup.js';

const WEB = { namespace: 'default', jobId: 'web' };
const tag = (version: number | null) =>
  ({ type: 'TagJobVersion', ...WEB, version, tag: { name: 'good', description: '' } }) as const;

test('a tag keeps its version, and its job, from being collected', () => {
  const c = new Cluster();
  c.run(service({ release: 'first' }));
  c.send(tag(null));
  for (let release = 0; release < 8; release++) c.run(service({ release: String(release) }));
  expect(c.refusalOf(tag(3))).toMatchObject(refused('conflict', 'already exists on version 0'));
  c.send(stopJob());
  c.send({ type: 'CollectGarbage' });
  expect(versionsOf(c.state, c.job()).map(({ version }) => version)).toEqual([9, 8, 7, 6, 5, 4, 0]);
  c.send({ type: 'UntagJobVersion', ...WEB, name: 'good' });
  c.send({ type: 'CollectGarbage' });
  expect(c.state.jobs.size).toBe(0);
});

test('a region that rejects jobs still lets them be stopped', () => {
  const c = new Cluster('a');
  c.deploy(service());
  c.send(configureScheduler({ rejectJobs: true }));
  for (const command of [registerJob(service({ id: 'other' })), scaleJob(2)]) {
    expect(c.refusalOf(command)).toMatchObject(refused('forbidden', 'disabled by the scheduler configuration'));
  }
  c.send(stopJob());
  expect(c.live()).toEqual([]);
});
