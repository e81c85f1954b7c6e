import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { diffJobs, jobSpecSchema, parseJob } from './index.js';
import { accepted, TARGET } from './testing/jobs.js';
import { sentByCli } from './testing/sent-by-cli.js';
import { storedByNomad } from './testing/stored-by-nomad.js';

const SETTINGS = { seed: 1, numRuns: 2000 };

function pathsOf(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[...path, key], ...pathsOf(member, [...path, key])]);
}

const plausible = fc.constantFrom(
  null,
  '',
  0,
  1,
  2,
  -1,
  60e9,
  true,
  false,
  [],
  {},
  [{}],
  'batch',
  'system',
  'tcp',
  'http',
  'a',
  '${JOB}',
  '${TASK}',
  'constructor',
);

/** A real job with a few of its fields replaced. */
const editedJob = fc.constantFrom(sentByCli, storedByNomad, accepted(sentByCli).spec).chain((job) => {
  const edit = fc.tuple(
    fc.constantFrom(...pathsOf(job)),
    fc.oneof({ arbitrary: plausible, weight: 4 }, fc.jsonValue()),
  );
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = JSON.parse(JSON.stringify(job));
    for (const [path, value] of edits) {
      const parent = path.slice(0, -1).reduce((node, key) => node?.[key], copy);
      if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = JSON.parse(JSON.stringify(value));
    }
    return copy;
  });
});

test('any input gets a spec or a reason', () => {
  const anything = fc.anything({ withBigInt: true, withNullPrototype: true, withSparseArray: true, withMap: true });
  fc.assert(
    fc.property(fc.oneof(anything, editedJob), (input) => {
      const parsed = parseJob(input, TARGET);
      expect(parsed.ok || parsed.errors.length > 0).toBe(true);
    }),
    SETTINGS,
  );
});

test('a job that contains itself is refused', () => {
  const job = { ID: 'web' };
  job.Meta = job;
  expect(parseJob(job, TARGET)).toEqual({ ok: false, errors: [expect.stringContaining('levels deep')] });
});

test('an accepted job survives the log, and parsing it again changes nothing', () => {
  fc.assert(
    fc.property(editedJob, (input) => {
      const parsed = parseJob(input, TARGET);
      fc.pre(parsed.ok);
      const stored = jobSpecSchema.parse(JSON.parse(JSON.stringify(parsed.spec)));
      expect(stored).toEqual(parsed.spec);
      expect(accepted(stored).spec).toEqual(parsed.spec);
      expect(diffJobs(parsed.spec, stored).Type).toBe('None');
    }),
    { ...SETTINGS, numRuns: 1000 },
  );
}, 120_000);
