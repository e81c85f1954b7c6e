import { readFile, writeFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { asyncApiDocument } from './asyncapi.js';

const file = new URL('../../../../docs/asyncapi.json', import.meta.url);

test('docs/asyncapi.json is current (to renew it: UPDATE_DOCS=1 npm test -- asyncapi; npm run format)', async () => {
  const made = JSON.stringify(asyncApiDocument(), null, 2);
  if (process.env.UPDATE_DOCS) await writeFile(file, `${made}\n`);
  expect(JSON.parse(await readFile(file, 'utf8'))).toEqual(JSON.parse(made));
});
