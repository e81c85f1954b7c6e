import type { Wire } from '../wire/values.js';
import type { Operation } from './operation.js';

const JSON_BODY = { 'application/json': { schema: {} } };
const TEXT_BODY = { 'text/plain': { schema: { type: 'string' } } };

const ERRORS: Readonly<Record<number, string>> = {
  400: 'Bad or unsupported input. Nothing changed.',
  403: 'The token lacks the permission, or a rule forbids this. Nothing changed.',
  404: 'What the request names does not exist.',
  408: 'The body stopped arriving. Nothing changed.',
  409: 'It conflicts with the present state. Nothing changed.',
  413: 'The body, or the commit that it would make, is too large. Nothing changed.',
  429: 'A limit on waiting work was reached. Nothing changed; try again.',
  501: 'This API was given no key for variables.',
  502: "The regions' settings disagree.",
  503: 'The log, the database, a node or another region cannot be reached. Nothing changed.',
  504: 'No answer came in time. A write may or may not have taken effect.',
};
/** The statuses that only some routes give. */
const ONLY_FOR: Readonly<Record<string, RegExp>> = {
  408: /^(?!GET)/,
  409: /^(?!GET)/,
  413: /^(?!GET)/,
  501: / \/v1\/(var|operator\/keyring)/,
};

const RETRY_AFTER = { 'Retry-After': { description: 'In seconds', required: true, schema: { type: 'integer' } } };
const READ_HEADERS = {
  'X-Nomad-Index': {
    description: "A write's commit, or the last change to what was read",
    schema: { type: 'integer' },
  },
  'X-Nomad-NextToken': { description: 'On a list that has another page', schema: { type: 'string' } },
};

export const ERROR_RESPONSES: Wire = Object.fromEntries(
  Object.entries(ERRORS).map(([status, description]) => [
    status,
    { description, content: TEXT_BODY, ...(status === '429' && { headers: RETRY_AFTER }) },
  ]),
);

const SUCCESSES: Readonly<Record<NonNullable<Operation['answers']> | 'json', Wire>> = {
  json: { 200: { description: 'Success', headers: READ_HEADERS, content: JSON_BODY } },
  nothing: { 200: { description: 'Success, with no body' } },
  bytes: { 200: { description: "The file's bytes", content: { '*/*': {} } } },
  gzip: { 200: { description: 'An archive', content: { 'application/x-gzip': {} } } },
  frames: { 200: { description: 'JSON objects, one after another', content: { ...JSON_BODY, ...TEXT_BODY } } },
  metrics: { 200: { description: "JSON, or Prometheus's text", content: { ...JSON_BODY, ...TEXT_BODY } } },
  text: { 200: { description: 'Success', content: TEXT_BODY } },
  websocket: { 101: { description: 'The WebSocket is open' } },
  variable: {
    200: { description: 'The variable', content: JSON_BODY },
    204: { description: 'It is gone' },
    409: {
      description: 'The check-and-set or the lock failed: the variable as it is',
      content: { ...JSON_BODY, ...TEXT_BODY },
    },
  },
  redirect: { 302: { description: 'Location says where to' } },
  refusal: {},
};

export function responsesOf(route: string, { answers }: Operation): Wire {
  const statuses = Object.keys(ERRORS).filter((status) => ONLY_FOR[status]?.test(route) ?? true);
  const errors = statuses.map((status) => [status, { $ref: `#/components/responses/${status}` }]);
  return { ...Object.fromEntries(errors), ...SUCCESSES[answers ?? 'json'] };
}
