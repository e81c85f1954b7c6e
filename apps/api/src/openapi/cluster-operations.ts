import { z } from 'zod';
import { importSchema } from '#libs/domain';
import { bootstrapBody, policyBody, roleBody, tokenBody } from '../acl/bodies.js';
import { configurationBody } from '../cluster/scheduler.controller.js';
import { searchBody } from '../cluster/search.controller.js';
import { attributesSchema } from '../inbox/cloud-event.js';
import { MESSAGE_TYPES } from '../inbox/message-types.js';
import { namespaceBody } from '../namespaces/namespaces.controller.js';
import { variableBody } from '../variables/bodies.js';
import type { Operations } from './operation.js';
import { BLOCKING, flag, LIST, NAMESPACE, oneOf, required, text, whole } from './parameters.js';

const CAS = { cas: whole('Only if its ModifyIndex is this') };

export const VARIABLES: Operations = {
  'GET /v1/vars': { summary: 'List variables, without their items', query: { ...NAMESPACE, ...LIST } },
  'GET /v1/var/*': { summary: 'Read a variable', query: { ...NAMESPACE, ...BLOCKING } },
  'PUT /v1/var/*': {
    summary: 'Write a variable, or work its lock',
    query: {
      ...NAMESPACE,
      ...CAS,
      'lock-acquire': flag('Take its lock'),
      'lock-renew': flag('Keep its lock'),
      'lock-release': flag('Give up its lock'),
    },
    body: variableBody,
    answers: 'variable',
  },
  'DELETE /v1/var/*': { summary: 'Delete a variable', query: { ...NAMESPACE, ...CAS }, answers: 'variable' },
};

export const NAMESPACES: Operations = {
  'GET /v1/namespaces': { summary: 'List namespaces', query: LIST },
  'PUT /v1/namespace': { summary: 'Create or update a namespace', body: namespaceBody, answers: 'nothing' },
  'GET /v1/namespace/:name': { summary: 'Read a namespace', query: BLOCKING },
  'PUT /v1/namespace/:name': {
    summary: 'Create or update the namespace with this name',
    body: namespaceBody,
    answers: 'nothing',
  },
  'DELETE /v1/namespace/:name': { summary: 'Delete a namespace', answers: 'nothing' },
};

const LACKING = {
  summary: "Refused: the rest of Nomad's ACL routes, such as auth methods",
  answers: 'refusal',
} as const;

export const ACCESS: Operations = {
  'PUT /v1/acl/bootstrap': { summary: 'Make the first management token', optionalBody: bootstrapBody },
  'GET /v1/acl/tokens': {
    summary: 'List tokens, without their secrets',
    query: { ...LIST, global: flag('Only global ones') },
  },
  'PUT /v1/acl/token': { summary: 'Create a token', body: tokenBody },
  'GET /v1/acl/token/self': { summary: "Read the caller's token", query: BLOCKING },
  'GET /v1/acl/token/:id': { summary: 'Read a token by its accessor', query: BLOCKING },
  'PUT /v1/acl/token/:id': { summary: 'Update a token', body: tokenBody },
  'DELETE /v1/acl/token/:id': { summary: 'Revoke a token', answers: 'nothing' },
  'GET /v1/acl/policies': { summary: 'List policies', query: LIST },
  'GET /v1/acl/policy/self': { summary: "List the caller's policies", query: LIST },
  'GET /v1/acl/policy/:name': { summary: 'Read a policy', query: BLOCKING },
  'PUT /v1/acl/policy/:name': { summary: 'Create or update a policy', body: policyBody, answers: 'nothing' },
  'DELETE /v1/acl/policy/:name': { summary: 'Delete a policy', answers: 'nothing' },
  'GET /v1/acl/roles': { summary: 'List roles', query: LIST },
  'PUT /v1/acl/role': { summary: 'Create a role', body: roleBody },
  'GET /v1/acl/role/:id': { summary: 'Read a role', query: BLOCKING },
  'GET /v1/acl/role/name/:name': { summary: 'Read a role by its name', query: BLOCKING },
  'PUT /v1/acl/role/:id': { summary: 'Update a role', body: roleBody },
  'DELETE /v1/acl/role/:id': { summary: 'Delete a role', answers: 'nothing' },
  'PUT /v1/acl/token/onetime': { summary: 'Refused: one-time tokens', answers: 'refusal' },
  'GET /v1/acl/*': LACKING,
  'PUT /v1/acl/*': LACKING,
  'DELETE /v1/acl/*': LACKING,
};

const message = z.union(
  [...MESSAGE_TYPES].map(([name, { data }]) =>
    attributesSchema.extend({ type: z.literal(name), data: data.optional() }),
  ),
);

export const EVENTS: Operations = {
  'GET /v1/availability': {
    summary: 'Read how many copies were available over the course of one drain or deployment',
    query: {
      ...BLOCKING,
      node: text("A node's ID, for its latest drain"),
      drain: text('The ID of a drain of several nodes'),
      deployment: text("A deployment's ID"),
    },
  },
  'GET /v1/history': {
    summary: 'List what has happened to one job, node, allocation or pool',
    query: {
      ...NAMESPACE,
      ...LIST,
      job: text("A job's ID"),
      node: text("A node's ID or name"),
      alloc: text("An allocation's ID"),
      pool: text("A pool's name"),
    },
  },
  'GET /v1/event/stream': {
    summary: 'Follow events, from any index',
    query: {
      ...NAMESPACE,
      index: whole('The first commit to send'),
      follow: flag('Go on after the last commit so far', true),
      topic: { description: '"Topic" or "Topic:key"', schema: { type: 'array', items: { type: 'string' } } },
    },
    answers: 'frames',
  },
  'PUT /v1/inbox': { summary: 'Act on one CloudEvent, and answer with its receipt', body: message },
};

export const OPERATOR: Operations = {
  'GET /v1/operator/scheduler/configuration': { summary: "Read the scheduler's settings", query: BLOCKING },
  'PUT /v1/operator/scheduler/configuration': {
    summary: "Replace the scheduler's settings",
    query: CAS,
    body: configurationBody,
  },
  'GET /v1/operator/schema': { summary: 'Read which versions of stored formats are in use' },
  'PUT /v1/operator/schema/upgrade': { summary: "Move to this release's stored formats" },
  'GET /v1/operator/snapshot': {
    summary: 'Download a backup',
    query: { nodigest: flag('Leave out the Digest header, and read the log only once') },
    answers: 'gzip',
  },
  'GET /v1/operator/verify': { summary: 'Compare the snapshots and the database with a replay of the log' },
  'GET /v1/operator/keyring/keys': { summary: "List the variables' keys, and which are still needed" },
  'PUT /v1/operator/keyring/rotate': {
    summary: 'Re-encrypt every variable with the newest key',
    query: { publish_time: whole('Refused unless it is 0') },
  },
  'PUT /v1/operator/import': {
    summary: "Import a Nomad cluster's objects",
    query: { start: flag('Run the imported jobs'), dry_run: flag('Only say what would be imported') },
    body: importSchema,
  },
  'PUT /v1/system/gc': { summary: 'Collect garbage now', answers: 'nothing' },
  'PUT /v1/system/reconcile/summaries': { summary: 'Does nothing: summaries cannot drift', answers: 'nothing' },
  'GET /v1/replication': { summary: 'Read how replication from the authoritative region stands' },
  'GET /v1/replication/feed': {
    summary: "Read a page of the authority's feed, for another region",
    query: { ...BLOCKING, log_id: text('The log that index belongs to'), index: whole('Go on after this commit') },
  },
  'GET /v1/replication/usage': {
    summary: 'Ask whether this region needs a pool or a namespace',
    query: { kind: required(oneOf('What it is', 'pool', 'namespace')), name: required(text('Its name')) },
  },
};

const DOCUMENT = { summary: 'Read this document' };

export const STATUS: Operations = {
  'GET /': { summary: 'Go to the web UI', answers: 'redirect' },
  'GET /ui': { summary: "Read the web UI's page", answers: 'bytes' },
  'GET /ui/*': { summary: 'Read a file of the web UI, or else its page', answers: 'bytes' },
  'GET /v1/status/leader': { summary: "Read this API's address, once the region is ready" },
  'GET /v1/status/peers': { summary: "List this API's address" },
  'GET /v1/regions': { summary: 'List regions' },
  'GET /v1/agent/health': { summary: 'Ask whether the region is ready' },
  'GET /v1/agent/members': { summary: 'List one server for each region' },
  'GET /v1/agent/self': { summary: "Read this API's version, settings and place in the log" },
  'PUT /v1/search': { summary: 'Find IDs by their start', query: { ...NAMESPACE, ...BLOCKING }, body: searchBody },
  'GET /health/live': { summary: 'Ask whether this process should be left running', answers: 'text' },
  'GET /health/ready': { summary: 'Ask whether this API should be sent requests', answers: 'text' },
  'GET /v1/metrics': {
    summary: 'Read metrics',
    query: { format: oneOf('JSON unless given', 'json', 'prometheus') },
    answers: 'metrics',
  },
  'GET /v1/asyncapi.json': { summary: "Read the inbox's AsyncAPI document" },
  'GET /v1/openapi.json': DOCUMENT,
  'GET /openapi.json': DOCUMENT,
};
