import { fleetSpecSchema } from '#libs/domain';
import { metaBody } from '../client/meta.controller.js';
import { restartBody, signalBody } from '../client/tasks.controller.js';
import { rebalanceBody } from '../drains/rebalances.controller.js';
import { eligibilityBody, nodeDrainBody, operationBody } from '../drains/requests.js';
import { poolBody } from '../pools/requests.js';
import type { Operations } from './operation.js';
import {
  ALLOCATION_LIST,
  BLOCKING,
  flag,
  JOB_LIST,
  LIST,
  NODE_LIST,
  oneOf,
  PAST,
  required,
  text,
  whole,
} from './parameters.js';

export const NODES: Operations = {
  'GET /v1/nodes': { summary: 'List nodes', query: NODE_LIST },
  'GET /v1/nodes/usage': {
    summary: 'List how full each node is, and with which jobs',
    query: { ...BLOCKING, prefix: text("The start of a node's ID") },
  },
  'GET /v1/node/:id': { summary: 'Read a node', query: PAST },
  'GET /v1/node/:id/allocations': { summary: "List a node's allocations, whole", query: ALLOCATION_LIST },
  'PUT /v1/node/:id/eligibility': { summary: 'Open or close a node to new work', body: eligibilityBody },
  'PUT /v1/node/:id/evaluate': { summary: 'Reconcile the jobs that concern a node now' },
  'PUT /v1/node/:id/purge': { summary: 'Forget a node' },
};

export const DRAINS: Operations = {
  'GET /v1/node/:id/drain': { summary: "Read a drain's progress, and what it waits for", query: BLOCKING },
  'PUT /v1/node/:id/drain': {
    summary: 'Drain a node or, without a DrainSpec, cancel its drain',
    query: { enable: flag('The old form, which needs no body: true forces a drain, and false cancels one') },
    optionalBody: nodeDrainBody,
  },
  'PUT /v1/node/:id/drain/plan': { summary: "Preview a node's drain", optionalBody: nodeDrainBody },
  'GET /v1/drains': { summary: 'List drains of several nodes', query: LIST },
  'PUT /v1/drains': { summary: 'Drain several nodes, a few at a time', body: operationBody },
  'PUT /v1/drains/plan': { summary: 'Preview a drain of several nodes', body: operationBody },
  'GET /v1/drain/:id': { summary: 'Read a drain of several nodes', query: BLOCKING },
  'DELETE /v1/drain/:id': {
    summary: 'Cancel a drain of several nodes',
    query: { mark_eligible: flag('Open its nodes to new work again', true) },
  },
};

export const POOLS: Operations = {
  'GET /v1/node/pools': { summary: 'List node pools', query: LIST },
  'PUT /v1/node/pools': { summary: 'Create or update a node pool', body: poolBody, answers: 'nothing' },
  'GET /v1/node/pool/:name': { summary: 'Read a node pool', query: PAST },
  'PUT /v1/node/pool/:name': {
    summary: 'Create or update the pool with this name',
    body: poolBody,
    answers: 'nothing',
  },
  'DELETE /v1/node/pool/:name': { summary: 'Delete a node pool', answers: 'nothing' },
  'GET /v1/node/pool/:name/nodes': { summary: "List a pool's nodes", query: NODE_LIST },
  'GET /v1/node/pool/:name/jobs': {
    summary: "List a pool's jobs, in every namespace unless given one",
    query: JOB_LIST,
  },
  'GET /v1/node/pool/:name/rebalance': { summary: "Read a pool's latest rebalance", query: BLOCKING },
  'PUT /v1/node/pool/:name/rebalance': { summary: 'Even out the load in a pool', optionalBody: rebalanceBody },
  'DELETE /v1/node/pool/:name/rebalance': { summary: "Cancel a pool's rebalance" },
  'PUT /v1/node/pool/:name/rebalance/plan': { summary: 'Preview a rebalance', optionalBody: rebalanceBody },
  'GET /v1/fleet': { summary: 'Read the managed pools and their members', query: BLOCKING },
  'PUT /v1/fleet': {
    summary: 'Declare the managed pools',
    query: { force: flag("Override the plan's objections") },
    body: fleetSpecSchema,
  },
  'PUT /v1/fleet/plan': { summary: 'Preview a declaration of the managed pools', body: fleetSpecSchema },
};

const TASK = { task: required(text("The task's name")) };
const NODE = { node_id: text("The node's ID") };
const PATH = { path: text("Within the allocation's directory") };
const OFFSET = { offset: whole('Bytes to skip') };
const FROM = { ...OFFSET, origin: oneOf('Where the offset counts from', 'start', 'end') };
const RANGE = { ...PATH, ...OFFSET, limit: whole('The most bytes to read') };

export const CLIENT: Operations = {
  'GET /v1/client/fs/logs/:id': {
    summary: "Read or follow a task's log",
    query: {
      ...TASK,
      ...FROM,
      type: required(oneOf('Which log', 'stdout', 'stderr')),
      follow: flag('Go on as it grows'),
      plain: flag('Send the bytes themselves, not frames'),
    },
    answers: 'frames',
  },
  'GET /v1/client/fs/ls/:id': { summary: 'List a directory of an allocation', query: PATH },
  'GET /v1/client/fs/stat/:id': { summary: 'Describe a file of an allocation', query: PATH },
  'GET /v1/client/fs/cat/:id': { summary: 'Read a file of an allocation', query: RANGE, answers: 'bytes' },
  'GET /v1/client/fs/readat/:id': { summary: 'Read part of a file of an allocation', query: RANGE, answers: 'bytes' },
  'GET /v1/client/fs/stream/:id': {
    summary: 'Follow a file of an allocation',
    query: { ...PATH, ...FROM, follow: flag('Go on as it grows', true) },
    answers: 'frames',
  },
  'GET /v1/client/allocation/:id/exec': {
    summary: 'Run a command in a task, over a WebSocket',
    query: {
      ...TASK,
      command: required(text('A JSON list of words')),
      tty: flag('Give it a terminal'),
      ws_handshake: flag('The first message is a handshake'),
    },
    answers: 'websocket',
  },
  'PUT /v1/client/allocation/:id/restart': {
    summary: "Restart an allocation's tasks in place",
    optionalBody: restartBody,
  },
  'PUT /v1/client/allocation/:id/signal': { summary: "Send a signal to an allocation's tasks", body: signalBody },
  'GET /v1/client/allocation/:id/checks': { summary: "Read the results of an allocation's checks" },
  'GET /v1/client/allocation/:id/stats': { summary: "Read an allocation's use of resources" },
  'GET /v1/client/stats': { summary: "Read a node's use of resources", query: NODE },
  'GET /v1/client/metadata': { summary: "Read a node's metadata", query: NODE },
  'PUT /v1/client/metadata': { summary: "Change a node's metadata", query: NODE, body: metaBody },
};
