import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { FORMAT_LEVEL } from '#libs/domain';
import { openFileTopics } from '#libs/log';
import { checkout } from '../support/drover-process.js';
import { startPostgres } from '../support/postgres.js';
import { until } from '../support/until.js';
import { LocalAgent, Services } from './data/services.js';

const levels = Array.from({ length: FORMAT_LEVEL }, (_, at) => at + 1);

test.each(levels)('the data directory of format level %i opens, and means what it meant', async (level) => {
  const directory = await mkdtemp(join(tmpdir(), 'drover-format-'));
  await cp(join(checkout, `test/formats/level-${level}/data`), directory, { recursive: true });
  const answers = JSON.parse(await readFile(join(directory, 'answers.json'), 'utf8'));
  const postgres = await startPostgres();
  const agent = new LocalAgent(directory);
  let services: Services | undefined;
  try {
    const topics = await openFileTopics(join(directory, 'topics'));
    const api = (services = await Services.start({ topics, database: { url: postgres.url } }));
    // A later release may add fields.
    for (const route of Object.keys(answers))
      expect({ [route]: await api.get(`/v1/${route}`) }).toMatchObject({ [route]: answers[route] });

    const { state } = api.log;
    const keys = () => ({
      nodes: state.nodes
        .all()
        .map(({ id }) => id)
        .sort(),
      versions: state.jobVersions.all().map(state.jobVersions.keyOf).sort(),
      allocations: state.allocations
        .all()
        .map(({ id }) => id)
        .sort(),
    });
    const before = keys();
    const web = state.allocations.all().find(({ jobId }) => jobId === 'web')!;
    await agent.start(api);
    await until(() => {
      const { reportSeq, tasks } = state.allocations.get(web.id)!;
      return reportSeq > web.reportSeq && tasks[0]?.state === 'running';
    });
    expect(await api.post('/v1/operator/schema/upgrade')).toMatchObject({ FormatLevel: FORMAT_LEVEL });
    expect(keys()).toEqual(before);
    expect(await api.get('/v1/operator/verify')).toMatchObject({ Differences: [] });
  } finally {
    await agent.powerOff();
    await services?.stop();
    await postgres.stop();
    await rm(directory, { recursive: true, force: true });
  }
});
