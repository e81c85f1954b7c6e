import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Authorizer, deploymentStatus, jobSummary, TABLE_NAMES } from '#libs/domain';
import { Projection, ProjectionMismatch, ProjectionUnavailable, type Database, type Reader } from '#libs/projections';
import { until } from '../../support/until.js';
import { Reads } from '../../../apps/api/src/access/reads.js';
import type { Call } from '../../../apps/api/src/http/call.js';
import { Query } from '../../../apps/api/src/http/query.js';
import { Projector } from '../../../libs/projections/src/write/projector.js';
import { HISTORY_TABLES, LAYOUTS, POSITION_TABLE, SQL_TABLES } from '../../../libs/projections/src/tables.js';
import { jobFile, logger, Region, service, TEST_TIMEOUT_MS } from './region.js';

export interface Backend {
  /** As another API process would reach the same database. */
  connect(): Database;
  /** Makes the database unusable, and returns the way to mend it. */
  interrupt(): Promise<() => Promise<unknown>>;
}

const ALL_TABLES = ['drover_migrations', POSITION_TABLE, ...SQL_TABLES, ...HISTORY_TABLES];

/** What must hold on PGlite and on Postgres alike. */
export function projectionSuite(backend: Backend): void {
  jest.setTimeout(TEST_TIMEOUT_MS);
  let region: Region;
  let admin: Database;
  const running: { stop(): Promise<void> }[] = [];

  const sql = (statement: string) => admin.transaction('write', (run) => run<Record<string, string>>(statement));

  function project(options: object = {}): Projection {
    const projection = new Projection({ log: region.log, database: backend.connect(), logger, ...options });
    running.push(projection);
    return projection;
  }

  const read = async <Value>(projection: Projection, work: (reader: Reader) => Promise<Value>) =>
    (await projection.read(work)).value;
  const jobIds = async (projection: Projection) =>
    (await read(projection, (reader) => reader.list('jobs'))).map(({ row }) => row.jobId);

  const lastChapter = async (projection: Projection) =>
    (await projection.readHistory((history) => history.indexAt(Number.MAX_SAFE_INTEGER))).value;

  /** Every row, history included. A row that has been through a snapshot has its keys in another order. */
  async function dump(projection: Projection) {
    await jobIds(projection);
    const tables = [];
    for (const table of SQL_TABLES) {
      const rows = await sql(`SELECT * FROM ${table} ORDER BY key, create_index`);
      tables.push(
        rows.map((row) => ({ ...row, body: JSON.parse(row.body!), derived: JSON.parse(row.derived ?? '0') })),
      );
    }
    await lastChapter(projection);
    const commits = await sql('SELECT * FROM drover_commits ORDER BY commit_index');
    const parsed = (text: string) =>
      text.split(/[\t\n]/).map((part) => (part.startsWith('{') ? JSON.parse(part) : part));
    return [
      ...tables,
      commits.map((commit) => ({ ...commit, revisions: parsed(commit.revisions!) })),
      await sql('SELECT * FROM drover_subjects ORDER BY subject, commit_index'),
    ];
  }

  async function expectToMatchReplica(projection: Projection): Promise<void> {
    const { state } = region.log;
    for (const table of TABLE_NAMES.filter((name) => name in LAYOUTS)) {
      const stored = await read(projection, (reader) => reader.list(table));
      expect(new Set(stored.map(({ row }) => row))).toEqual(new Set<unknown>(state[table].all()));
    }
    for (const { row, derived } of await read(projection, (reader) => reader.list('jobs'))) {
      expect(derived).toEqual(jobSummary(state, row));
    }
    for (const { row, derived } of await read(projection, (reader) => reader.list('deployments'))) {
      expect(derived).toEqual(deploymentStatus(state, row));
    }
  }

  /** Touches every table, with updates, removals and a name that is used twice. */
  async function busyDay(): Promise<void> {
    const first = await region.addNode('one');
    await region.addNode('two');
    await region.run(jobFile('web', { count: 3 }));
    await region.settle('web');
    for (const { id } of region.liveCopies('web')) await region.report(id, { services: [service('web')] });
    await region.run(jobFile('web', { count: 3, Meta: { release: '2' } }));
    await region.settle('web');
    const spec = { deadlineMs: -1, ignoreSystemJobs: false };
    await region.send({ type: 'StartDrainOperation', nodeIds: [first], selection: '', maxNodes: 1, spec, meta: {} });
    await until(async () => {
      await region.settle('web');
      return region.log.state.drainOperations.all()[0]?.status === 'complete';
    });
    await region.send({ type: 'StartRebalance', pool: 'default', stateful: false });
    const variable = {
      namespace: 'default',
      path: 'secret/path',
      sealed: { keyId: 'key', box: 'secret-box' },
      heldKeyIds: ['key'],
    };
    await region.send({ type: 'PutVariable', ...variable, expectedIndex: null, lock: null, acquires: false });
    await region.purge('web');
    await region.settle('web');
    await region.run(jobFile('web', { count: 2 }));
    await region.settle('web');
    await region.send({ type: 'CollectGarbage' });
    await region.run(jobFile('huge', { NodePool: 'all', Datacenters: ['nowhere'] }));
    await region.settle('huge');
  }

  beforeEach(async () => {
    region = await Region.start();
    running.push(region);
    admin = backend.connect();
    await admin.prepare();
    await sql(`DROP TABLE ${ALL_TABLES.join(', ')}`);
  });

  afterEach(async () => {
    for (const part of running.splice(0).reverse()) await part.stop();
  });

  test('a read sees every write that was answered before it', async () => {
    const projection = project();
    for (let count = 1; count <= 20; count++) {
      await region.run(jobFile(`job-${count}`));
      expect(await jobIds(projection)).toHaveLength(count);
    }
  });

  test('following the log commit by commit and replaying it in one go give the same rows', async () => {
    const projection = project();
    await jobIds(projection);
    await busyDay();
    await expectToMatchReplica(projection);
    const followed = await dump(projection);
    expect(followed.filter((rows) => rows.length === 0)).toEqual([]);
    expect(JSON.stringify(await sql('SELECT * FROM drover_commits'))).not.toMatch(/secret[/-]/);
    await projection.stop();

    await sql(`DELETE FROM ${POSITION_TABLE}`);
    expect(await dump(project())).toEqual(followed);
  });

  test('a purged job stays as history beside a later job of its name, and is no longer served', async () => {
    const projection = project();
    const created = await region.run(jobFile('web', { Priority: 10 }));
    const purged = await region.purge('web');
    const gone = await projection.read((reader) => reader.get('jobs', 'default/web'));
    expect(gone).toMatchObject({ value: undefined, index: purged });

    const again = await region.run(jobFile('web', { Priority: 20 }));
    expect(await jobIds(projection)).toEqual(['web']);
    expect(await sql('SELECT create_index::int, removed_index::int FROM drover_jobs ORDER BY 1')).toEqual([
      { create_index: created, removed_index: purged },
      { create_index: again, removed_index: null },
    ]);
    // The purge's stop is a version too.
    const versions = await sql('SELECT body FROM drover_job_versions ORDER BY create_index');
    expect(versions.map(({ body }) => JSON.parse(body!).row.job.spec.Priority)).toEqual([10, 10, 20]);
  });

  test('it catches up with what was committed while it was stopped', async () => {
    const before = project();
    await region.run(jobFile('early', { count: 0 }));
    await jobIds(before);
    await before.stop();
    await busyDay();
    await expectToMatchReplica(project());
  });

  test.each([
    ['emptied', `TRUNCATE ${ALL_TABLES.slice(1).join(', ')}`],
    ['emptied of its migrations too', `TRUNCATE ${ALL_TABLES.join(', ')}`],
    ['dropped', `DROP TABLE ${ALL_TABLES.join(', ')}`],
    ['missing one table', 'DROP TABLE drover_jobs'],
    ['missing a table of history', 'DROP TABLE drover_commits'],
    ['emptied of its history', 'DELETE FROM drover_history_position'],
    ['without its schema', 'DROP SCHEMA public CASCADE'],
  ])('a database that is %s while running is rebuilt, whether a read or a write finds it so', async (_, damage) => {
    const projection = project();
    await region.run(jobFile('a'));
    await lastChapter(projection);
    await sql(damage);
    expect(await jobIds(projection)).toEqual(['a']);
    expect(await lastChapter(projection)).toBe(region.index);

    await sql(damage);
    await region.run(jobFile('b'));
    expect(await jobIds(projection)).toEqual(['a', 'b']);
    expect(await lastChapter(projection)).toBe(region.index);
  });

  test('two projectors start together, share a database, and both wake their readers', async () => {
    const both = [project(), project()];
    const woken = [];
    for (const projection of both) {
      const seen = await projection.read((reader) => reader.get('jobs', 'default/huge'));
      woken.push(projection.changed(seen, 10 * TEST_TIMEOUT_MS, new AbortController().signal));
    }
    await busyDay();
    await Promise.all(woken);
    for (const projection of both) await expectToMatchReplica(projection);
    const shared = await dump(both[0]!);
    for (const projection of both) await projection.stop();

    await sql(`DELETE FROM ${POSITION_TABLE}`);
    expect(await dump(project())).toEqual(shared);
  });

  test('in an outage reads fail and the backlog stays bounded; afterwards nothing is missing', async () => {
    const projection = project({ maxBacklogRows: 20 });
    const seen = await projection.read((reader) => reader.get('jobs', 'default/job-3'));
    const woken = projection.changed(seen, 10 * TEST_TIMEOUT_MS, new AbortController().signal);
    const mend = await backend.interrupt();
    try {
      for (let count = 0; count < 30; count++) {
        await region.run(jobFile(`job-${count}`));
        expect(projection.load.backlogRows).toBeLessThanOrEqual(20);
      }
      await expect(jobIds(projection)).rejects.toThrow(ProjectionUnavailable);
      expect(projection.problem).toMatch(/the database cannot be used \(.+\)/);
    } finally {
      await mend();
    }
    await woken;
    await until(() => projection.problem === null);
    expect(await jobIds(projection)).toHaveLength(30);
    expect(await lastChapter(projection)).toBe(region.index);
    await expectToMatchReplica(projection);
  });

  test.each([
    ['belongs to another log', `UPDATE ${POSITION_TABLE} SET log_id = 'other'`, /from log other, but this is log/],
    ['a later release migrated', "INSERT INTO drover_migrations VALUES (9, 9, 'Later9')", /later release.*Later9/],
  ])('a database that %s stops it, and is left alone', async (_, change, message) => {
    const first = project();
    await region.run(jobFile('kept'));
    await jobIds(first);
    await first.stop();
    await sql(change);

    const projection = project();
    const failure = await projection.failed;
    expect(failure).toBeInstanceOf(ProjectionMismatch);
    expect(failure.message).toMatch(message);
    await expect(jobIds(projection)).rejects.toThrow(message);
    expect(await sql('SELECT name FROM drover_jobs')).toEqual([{ name: 'kept' }]);
    await sql(`DELETE FROM drover_migrations WHERE name = 'Later9'`);
  });

  test.each([
    ['is ahead of the log', 'commit_index = 999', /at index 999, but the log ends at/],
    ['holds a commit that the log has lost and written anew', 'commit_time_ms = 1', /commit \d+ that is not the log's/],
  ])('a database that %s stops it or, if embedded, is rebuilt', async (_, change, message) => {
    const first = project();
    await region.run(jobFile('kept'));
    await jobIds(first);
    await first.stop();
    await sql(`UPDATE ${POSITION_TABLE} SET ${change}`);
    await sql("UPDATE drover_jobs SET key = 'default/ghost', name = 'ghost'");
    await region.run(jobFile('later'));

    const projection = project();
    if (admin.isEmbedded) await expectToMatchReplica(projection);
    else expect((await projection.failed).message).toMatch(message);
    const names = (await sql('SELECT name FROM drover_jobs ORDER BY name')).map(({ name }) => name);
    expect(names).toEqual(admin.isEmbedded ? ['kept', 'later'] : ['ghost']);
  });

  test('a database that is swapped for that of another log while running stops it', async () => {
    const projection = project();
    await jobIds(projection);
    await sql(`UPDATE ${POSITION_TABLE} SET log_id = 'other'`);
    await region.run(jobFile('web'));
    expect((await projection.failed).message).toContain('from log other');
    expect(await sql('SELECT name FROM drover_jobs')).toEqual([]);
  });

  test('a row of a version that this release does not know is refused, not guessed at', async () => {
    const projection = project();
    await region.run(jobFile('web'));
    await jobIds(projection);
    await sql(`UPDATE drover_jobs SET body = replace(body, '"v":1', '"v":99')`);
    await expect(jobIds(projection)).rejects.toThrow(/cannot read.*version 99/);
  });

  test('any text that a node reports can be stored and found', async () => {
    const projection = project();
    await region.addNode('nul\0name');
    await region.run(jobFile('web'));
    const wide = Array.from({ length: 1023 }, (_, at) => String.fromCharCode(0x4e00 + ((at * 7919) % 20_000))).join('');
    const names = ['nul\0', 'lone\ud800', '{"a\\,%_}', `${wide}a`, `${wide}b`];
    await region.report(region.liveCopies('web')[0]!.id, { services: names.map((name) => service(name)) });
    for (const name of names) {
      const copies = await read(projection, (reader) => reader.list('services', { scope: ['name', name] }));
      expect(copies.map(({ row }) => row.name)).toEqual([name]);
    }
    await expectToMatchReplica(projection);
  });

  test('an answer is made once, and again when a row that it read or referred to changes', async () => {
    const projection = project();
    const nodeId = await region.addNode('a');
    await region.run(jobFile('web', { count: 0 }));
    await region.settle('web');
    let runs = 0;
    const look = async () => {
      const work = async (reader: Reader) => {
        runs++;
        const job = await reader.get('jobs', 'default/web');
        return [job?.row.version, (await reader.referenced('nodes', [nodeId])).get(nodeId)?.row.eligible];
      };
      const kept = projection.recall('look') ?? (await projection.read(work, { name: 'look', bytesOf: () => 1 }));
      return [kept.value, runs];
    };
    expect(await look()).toEqual([[0, true], 1]);
    await region.run(jobFile('other', { count: 0 }));
    expect(await look()).toEqual([[0, true], 1]);
    await region.send({ type: 'SetEligibility', nodeId, eligible: false });
    expect(await look()).toEqual([[0, false], 2]);
    await region.purge('web');
    expect(await look()).toEqual([[undefined, false], 3]);
  });

  test('a management token that is revoked during its read leaves no empty answer for the others', async () => {
    const reads = new Reads(region.log, project());
    await region.run(jobFile('web', { count: 0 }));
    await region.settle('web');
    const ignore = () => undefined;
    const manager = { acl: Authorizer.MANAGEMENT, caller: {}, path: '/jobs', query: new Query('') };
    const asCall = (call: object) => Object.assign(call, { confirm: ignore, header: ignore }) as unknown as Call;
    const list = (call: object) =>
      reads.stored(asCall(call), async (reader) => (await reader.list('jobs')).map(({ row }) => row.jobId));
    const seesAll = (call: typeof manager) => reads.history(asCall(call), async () => call.acl.isManagement);
    const revoked = { ...manager };
    const first = list(revoked);
    revoked.acl = new Authorizer([]);
    expect(await Promise.all([list(manager), first.then(() => list(manager))])).toEqual(['["web"]', '["web"]']);

    const expired = { ...manager };
    const together = Promise.all([seesAll(expired), seesAll(manager)]);
    expired.acl = new Authorizer([]);
    expect(await together).toEqual(['false', 'true']);
  });

  test('a commit that a blocked read waits for does not linger, also after a hurry during a write', async () => {
    const projector = new Projector({ log: region.log, database: backend.connect(), logger, lingerMs: 3_600_000 });
    running.push(projector);
    const nodeId = await region.addNode('a');
    // Woken as the write ends, when the projector has sealed all that there is.
    const stopListening = projector.watches.listen(new Set(['nodes']), () => projector.hurry());
    await region.send({ type: 'SetEligibility', nodeId, eligible: false });
    const position = region.log.state.position.index;
    await projector.reach(position);
    stopListening();
    const woken = projector.watches.wait({ watchKeys: new Set(['nodes']), position }, 3_600_000, AbortSignal.any([]));
    await region.send({ type: 'SetEligibility', nodeId, eligible: true });
    await woken;
    expect(projector.progress.reached).toBeGreaterThan(position);
  });

  test('a list longer than one statement is written and read whole', async () => {
    const projection = project();
    await region.addNode('big');
    await region.run(jobFile('many', { count: 2100 }));
    await until(() => region.liveCopies('many').length === 2100);
    for (const reverse of [false, true]) {
      const stored = await read(projection, (reader) => reader.list('allocations', { reverse }));
      expect(stored).toHaveLength(2100);
      expect(new Set(stored.map(({ row }) => row.id)).size).toBe(2100);
    }
  });
}
