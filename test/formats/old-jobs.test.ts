import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { jobInputSchema } from '../../libs/domain/src/jobspec/input.js';
import { SPARSE_JOBS } from './old-jobs.js';

/** The fields that none of `values` leaves out, or whose block none of them has. */
function neverDefaulted(schema, values, path = '') {
  if (schema.items) return neverDefaulted(schema.items, values.flat(), path);
  if (schema.additionalProperties) {
    return neverDefaulted(schema.additionalProperties, values.flatMap(Object.values), path);
  }
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const given = values.filter((value) => name in value).map((value) => value[name]);
    const own = given.length === values.length ? [`${path}${name}`] : [];
    return [...own, ...neverDefaulted(field, given, `${path}${name}.`)];
  });
}

test("the old jobs that are frozen take every one of the parser's defaults", () => {
  const schema = z.toJSONSchema(jobInputSchema, { unrepresentable: 'any' });
  expect(neverDefaulted(schema, [{}])).toContain('TaskGroups.Tasks.Templates.Wait.Min');
  expect(neverDefaulted(schema, SPARSE_JOBS)).toEqual([]);
});
