import { healthBody, pauseBody } from '../deployments/deployments.controller.js';
import { failBody, promoteBody } from '../deployments/requests.js';
import { parseBody } from '../jobfiles/parse.controller.js';
import {
  evaluateBody,
  planBody,
  registerBody,
  revertBody,
  scaleBody,
  stabilityBody,
  validateBody,
} from '../jobs/bodies.js';
import { dispatchBody } from '../jobs/dispatch.js';
import { tagBody } from '../jobs/tags.controller.js';
import type { Operations } from './operation.js';
import { ALLOCATION_LIST, BLOCKING, flag, JOB_LIST, LIST, NAMESPACE, PAST, text, whole } from './parameters.js';

const ONE = { ...NAMESPACE, ...BLOCKING };
const MANY = { ...NAMESPACE, ...LIST };
const RECORDS = { ...MANY, all: flag('Include those of an earlier job with the same ID') };
const EVALUATION_LIST = { ...MANY, job: text('Only those of this job'), status: text('Only those with this status') };
const SKIP_DELAY = { no_shutdown_delay: flag('Skip the shutdown delay') };

export const JOBS: Operations = {
  'GET /v1/jobs': { summary: 'List jobs', query: JOB_LIST },
  'PUT /v1/jobs': { summary: 'Register or update a job', query: NAMESPACE, body: registerBody },
  'PUT /v1/jobs/parse': { summary: 'Turn a job file in HCL into JSON', query: NAMESPACE, body: parseBody },
  'PUT /v1/validate/job': { summary: 'Check a job without registering it', query: NAMESPACE, body: validateBody },
  'GET /v1/job/:id': { summary: 'Read a job', query: { ...NAMESPACE, ...PAST } },
  'PUT /v1/job/:id': { summary: 'Register or update the job with this ID', query: NAMESPACE, body: registerBody },
  'DELETE /v1/job/:id': {
    summary: 'Stop a job',
    query: {
      ...NAMESPACE,
      ...SKIP_DELAY,
      purge: flag('Forget it too'),
      global: flag('Not supported: refused if true'),
      eval_priority: whole('Not supported: refused unless 0'),
    },
  },
  'PUT /v1/job/:id/plan': { summary: 'Preview what registering a job would do', query: NAMESPACE, body: planBody },
  'GET /v1/job/:id/summary': { summary: "Count a job's allocations by status", query: { ...NAMESPACE, ...PAST } },
  'GET /v1/job/:id/versions': {
    summary: "List a job's versions",
    query: {
      ...ONE,
      diffs: flag('Include what changed in each'),
      diff_version: whole('Compare each with this version'),
      diff_tag: text('Compare each with the version that has this tag'),
    },
  },
  'PUT /v1/job/:id/versions/:name/tag': { summary: 'Tag a version of a job', query: NAMESPACE, optionalBody: tagBody },
  'DELETE /v1/job/:id/versions/:name/tag': { summary: "Remove a version's tag", query: NAMESPACE },
  'GET /v1/job/:id/submission': {
    summary: 'Read the file that a job was submitted as',
    query: { ...ONE, version: whole('The current one unless given') },
  },
  'GET /v1/job/:id/scale': { summary: "Read a job's counts and scaling events", query: ONE },
  'PUT /v1/job/:id/scale': { summary: "Change a group's count", query: NAMESPACE, body: scaleBody },
  'PUT /v1/job/:id/revert': { summary: 'Go back to an earlier version', query: NAMESPACE, body: revertBody },
  'PUT /v1/job/:id/stable': { summary: 'Mark a version as stable, or not', query: NAMESPACE, body: stabilityBody },
  'PUT /v1/job/:id/evaluate': { summary: 'Reconcile a job now', query: NAMESPACE, optionalBody: evaluateBody },
  'PUT /v1/job/:id/dispatch': {
    summary: 'Launch a parameterized job',
    query: { ...NAMESPACE, idempotency_token: text('A repeat with the same token launches nothing') },
    optionalBody: dispatchBody,
  },
  'PUT /v1/job/:id/periodic/force': { summary: 'Launch a periodic job now', query: NAMESPACE },
  'GET /v1/job/:id/allocations': { summary: "List a job's allocations", query: { ...RECORDS, ...ALLOCATION_LIST } },
  'GET /v1/job/:id/evaluations': { summary: "List a job's evaluations", query: RECORDS },
  'GET /v1/job/:id/deployments': { summary: "List a job's deployments", query: RECORDS },
  'GET /v1/job/:id/deployment': { summary: "Read a job's latest deployment, or null", query: ONE },
  'GET /v1/job/:id/services': { summary: "List a job's service registrations", query: MANY },
};

export const ALLOCATIONS: Operations = {
  'GET /v1/allocations': { summary: 'List allocations', query: { ...NAMESPACE, ...ALLOCATION_LIST } },
  'GET /v1/allocation/:id': { summary: 'Read an allocation', query: PAST },
  'GET /v1/allocation/:id/services': { summary: "List an allocation's service registrations", query: LIST },
  'GET /v1/allocation/:id/why': { summary: 'Explain why an allocation was placed and stopped', query: BLOCKING },
  'PUT /v1/allocation/:id/stop': { summary: 'Stop an allocation, so that it is replaced', query: SKIP_DELAY },
};

export const EVALUATIONS: Operations = {
  'GET /v1/evaluations': { summary: 'List evaluations', query: EVALUATION_LIST },
  'GET /v1/evaluations/count': { summary: 'Count evaluations', query: EVALUATION_LIST },
  'GET /v1/evaluation/:id': {
    summary: 'Read an evaluation',
    query: { ...BLOCKING, related: flag('Include the blocked evaluation that it left') },
  },
  'GET /v1/evaluation/:id/allocations': { summary: 'List what an evaluation placed', query: ALLOCATION_LIST },
};

export const DEPLOYMENTS: Operations = {
  'GET /v1/deployments': { summary: 'List deployments', query: MANY },
  'GET /v1/deployment/:id': { summary: 'Read a deployment', query: BLOCKING },
  'GET /v1/deployment/allocations/:id': { summary: "List a deployment's allocations", query: ALLOCATION_LIST },
  'PUT /v1/deployment/promote/:id': { summary: "Promote a deployment's canaries", body: promoteBody },
  'PUT /v1/deployment/fail/:id': { summary: 'Fail a deployment', optionalBody: failBody },
  'PUT /v1/deployment/pause/:id': { summary: 'Pause or resume a deployment', body: pauseBody },
  'PUT /v1/deployment/allocation-health/:id': { summary: 'Declare allocations healthy or unhealthy', body: healthBody },
};

export const SERVICES: Operations = {
  'GET /v1/services': { summary: 'List the names and tags of services', query: MANY },
  'GET /v1/service/:name': {
    summary: "List a service's copies",
    query: {
      ...MANY,
      all: flag('Include those whose checks do not pass'),
      choose: text('"count|key": a stable choice of that many'),
    },
  },
  'DELETE /v1/service/:name/:id': {
    summary: 'Refused: a registration follows its allocation',
    query: NAMESPACE,
    answers: 'refusal',
  },
};
