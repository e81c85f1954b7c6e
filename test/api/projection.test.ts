import { mkdtempSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { Database } from '#libs/projections';
import { projectionSuite } from './testing/projection-suite.js';
import { logger, TEST_TIMEOUT_MS } from './testing/region.js';

const directory = mkdtempSync(join(tmpdir(), 'drover-pglite-'));
let database = new Database({ directory }, logger);
const sql = (statement: string) => database.transaction('write', (run) => run(statement));

afterAll(async () => {
  await database.close();
  await rm(directory, { recursive: true, force: true });
}, TEST_TIMEOUT_MS);

describe('a projection on PGlite', () => {
  projectionSuite({
    connect: () => database,
    // It has no server to kill, so it refuses writes instead, as on a full disk.
    async interrupt() {
      await sql('ALTER TABLE drover_position ADD CONSTRAINT disk_full CHECK (false) NOT VALID');
      return () => sql('ALTER TABLE drover_position DROP CONSTRAINT disk_full');
    },
  });
});

test('PGlite keeps its rows over a restart, and starts empty if its files are damaged', async () => {
  const reopen = async (meanwhile?: () => Promise<void>) => {
    await database.close();
    await meanwhile?.();
    database = new Database({ directory }, logger);
    await database.prepare();
    return sql('SELECT log_id FROM drover_position');
  };
  await database.prepare();
  await sql('DELETE FROM drover_position');
  await sql(`INSERT INTO drover_position VALUES (true, 'kept', 1)`);
  expect(await reopen()).toEqual([{ log_id: 'kept' }]);
  expect(await reopen(() => writeFile(join(directory, 'pglite/global/pg_control'), 'torn'))).toEqual([]);
});
