import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PostgresClient } from '#libs/projections';
import { until } from '../../support/cluster.js';
import { batch, job, web, worker } from '../testing/job-files.js';
import { hasEnded, idsOf } from '../testing/operator.js';

async function emptyDatabase({ stack, runner }) {
  if (stack === 'embedded') {
    await runner.process.signalGroup('SIGKILL');
    await rm(join(runner.dataDir, 'pglite'), { recursive: true });
    return runner.start();
  }
  const client = new PostgresClient(runner.state.databaseUrl);
  await client.connect();
  // Under the running API, with which it may deadlock and have to try again.
  await until(() => client.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public')).finally(() => client.end());
}

// An agent that restarts reports its allocations again, which is a change of its own.
const withoutModifyStamps = (answers) =>
  JSON.parse(JSON.stringify(answers), (key, value) => (key.startsWith('Modify') ? undefined : value));

export function housekeeping(operator, stack) {
  test('-no-shutdown-delay cuts short a delay that has begun', async () => {
    await operator.run(job('lingering', worker({ count: 2, task: 'shutdown_delay = "1h"' })));
    const [first] = await operator.untilRunning('lingering', 2);
    await operator.nomad('job', 'stop', 'lingering');

    await operator.nomad('alloc', 'stop', '-no-shutdown-delay', first.ID);
    await operator.untilAllocations('lingering', (all) => all.filter(hasEnded).length === 1);
    await operator.nomad('job', 'stop', '-no-shutdown-delay', 'lingering');
    await operator.untilAllocations('lingering', (all) => all.every(hasEnded));
  });

  test('system gc removes finished jobs and leaves running ones', async () => {
    const { cluster } = operator;
    await operator.run(job('finished', batch('true')));
    await operator.run(job('kept', worker()));
    const [done] = await operator.untilAllocations('finished', (all) => all.every(hasEnded));
    const kept = await operator.live('kept');

    await operator.nomad('system', 'gc');

    await cluster.until(async () => !(await operator.nomad('job', 'status')).includes('finished'));
    expect(await cluster.nomad('alloc', 'status', done.ID)).toMatchObject({ code: 1 });
    expect(idsOf(await operator.live('kept'))).toEqual(idsOf(kept));
  });

  // Compose does not publish its database.
  if (stack === 'compose') return;

  test('an emptied database is rebuilt from the log', async () => {
    const { cluster } = operator;
    await operator.run(job('rebuilt', web('rebuilt')));
    await operator.run(job('rebuilt', web('rebuilt', { count: 2 })));
    const paths = [
      'jobs',
      'job/rebuilt/versions',
      'allocations',
      'deployments',
      'service/rebuilt',
      'nodes',
      'namespaces',
    ];
    const read = async () => withoutModifyStamps(await Promise.all(paths.map((path) => cluster.get(`/v1/${path}`))));
    const before = await read();

    await emptyDatabase(cluster);

    expect(await cluster.until(read)).toEqual(before);
    await operator.nomad('job', 'scale', 'rebuilt', '1');
    await operator.untilRunning('rebuilt', 1);
  });
}
