import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventTypes, until, useBench } from '../testing/bench.js';
import { useFileServer } from '../testing/file-server.js';
import { job, MS, OBEDIENT, shell } from '../testing/jobs.js';

const bench = useBench();
const server = useFileServer();
const RestartPolicy = { Attempts: 2, Delay: MS, Mode: 'fail' };
const artifacts = (...names) => ({ Artifacts: names.map((name) => ({ GetterSource: `${server.url}/${name}` })) });
const askedFor = (name) => server.requests.filter(({ url }) => url === `/${name}`).length;

test('a failed download follows the restart policy, and what has come is not fetched again', async () => {
  server.routes
    .set('web', 'a')
    .set('flaky', (_request, response) => response.writeHead(askedFor('flaky') > 1 ? 200 : 503).end('b'));
  await bench.start();
  const task = shell('cat local/in/put local/web local/flaky; exit 1', {
    ...artifacts('${NOMAD_JOB_ID}', 'flaky'),
    DispatchPayload: { File: 'in/put' },
  });
  const id = bench.api.assign({ ...job('batch', [task], { RestartPolicy }), Payload: btoa('p') });
  const report = await bench.reported(id, 'failed');
  expect([bench.output(id), askedFor('web'), askedFor('flaky')]).toEqual(['pabpab', 1, 2]);
  expect(eventTypes(report).slice(0, 3)).toEqual(['Downloading Artifacts', 'Failed Artifact Download', 'Restarting']);
});

test('a download that a kill -9 cut short begins again, and a stop ends it', async () => {
  server.routes.set('endless', (_request, response) => response.write('a'));
  bench.spawn();
  const id = bench.api.assign(job('batch', [shell('true', artifacts('endless'))]));
  await until(() => askedFor('endless') === 1);
  await bench.killSpawned();
  await bench.start();
  await until(() => askedFor('endless') === 2);
  bench.api.change(id, { desired: 'stop' });
  expect((await bench.reported(id, 'complete')).tasks).toMatchObject([{ startedAtMs: null, restarts: 0 }]);
});

test('a sticky disk waits for the copy that has it, and a lost one leaves a word', async () => {
  await bench.start();
  const old = bench.api.assign(job('service', [shell(OBEDIENT)]));
  await bench.pids(old);
  const { nodeId } = bench.api.hellos[0];
  const reader = job('batch', [shell('cat local/* ../alloc/data/*; true')]);
  const heir = bench.api.assign(reader, { diskFrom: { allocId: old, nodeId } });
  await bench.reported(heir, 'pending');
  for (const path of ['t/local/a', 'alloc/data/b']) writeFileSync(bench.path(old, path), path.at(-1));
  await bench.agent.stop();
  await bench.start();
  bench.api.change(old, { desired: 'stop' });
  await bench.reported(heir, 'complete');
  expect(bench.output(heir)).toBe('ab');

  const orphan = await bench.reported(bench.api.assign(reader, { diskFrom: { allocId: 'gone', nodeId } }), 'complete');
  expect(orphan.tasks[0].events[1].message).toMatch(/^Starting with an empty disk.*no longer on this node/);
});
