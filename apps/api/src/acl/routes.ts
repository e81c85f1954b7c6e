import type { NamespaceCapability } from '#libs/domain';
import {
  all,
  anyCaller,
  either,
  execs,
  inItsNamespace,
  inNamespace,
  management,
  need,
  onAllocation,
  onItsVariable,
  onPool,
  onSomePool,
  OPEN,
  reads,
  readsVariable,
  writes,
  type Need,
} from './needs.js';

const readsJob = inNamespace('read-job');
const readsById = inItsNamespace('read-job');
const submits = (...parts: NamespaceCapability[]): Need => inItsNamespace('submit-job', ...parts);
const readsAnything = either(readsById, reads('node'), onSomePool('read'));
const changesFleet = all(writes('operator'), writes('node'));

/**
 * What each route needs. One that is missing here is refused, even to a management token. PUT stands for POST too, and
 * GET for HEAD. This is the first of three checks: every row that is read passes `ScreenedReader`, and every command
 * that is sent passes `mayCommand`.
 */
export const ROUTES: Readonly<Record<string, Need | typeof OPEN>> = {
  'GET /v1/status/leader': OPEN,
  'GET /v1/status/peers': OPEN,
  'GET /v1/regions': OPEN,
  'GET /v1/agent/health': OPEN,
  'GET /health/live': OPEN,
  'GET /health/ready': OPEN,
  // The web UI's own files, which say nothing of the cluster.
  'GET /': OPEN,
  'GET /ui': OPEN,
  'GET /ui/*': OPEN,
  'GET /v1/metrics': either(reads('agent'), reads('operator')),
  'GET /v1/agent/members': reads('node'),
  'GET /v1/agent/self': reads('agent'),
  'PUT /v1/search': anyCaller,

  'GET /v1/jobs': inNamespace('list-jobs'),
  'GET /v1/job/:id': readsJob,
  'GET /v1/job/:id/summary': readsJob,
  'GET /v1/job/:id/versions': readsJob,
  'GET /v1/job/:id/submission': readsJob,
  'GET /v1/job/:id/allocations': readsJob,
  'GET /v1/job/:id/evaluations': readsJob,
  'GET /v1/job/:id/deployments': readsJob,
  'GET /v1/job/:id/deployment': readsJob,
  'GET /v1/job/:id/services': readsJob,
  'GET /v1/job/:id/scale': inNamespace('read-job', 'read-job-scaling'),
  'PUT /v1/jobs/parse': inNamespace('parse-job', 'submit-job'),
  'PUT /v1/validate/job': submits('read-job', 'register-job'),
  'PUT /v1/job/:id/plan': submits('plan-job'),
  'PUT /v1/jobs': submits('register-job'),
  'PUT /v1/job/:id': submits('register-job'),
  'DELETE /v1/job/:id': submits('deregister-job', 'purge-job'),
  'PUT /v1/job/:id/scale': submits('scale-job'),
  'PUT /v1/job/:id/revert': submits('revert-job'),
  'PUT /v1/job/:id/stable': submits('stable-job'),
  'PUT /v1/job/:id/evaluate': submits('evaluate-job'),
  'PUT /v1/job/:id/versions/:name/tag': submits('tag-job-version'),
  'DELETE /v1/job/:id/versions/:name/tag': submits('tag-job-version'),
  'PUT /v1/job/:id/dispatch': inItsNamespace('dispatch-job'),
  'PUT /v1/job/:id/periodic/force': submits('dispatch-job', 'force-periodic-job'),

  'GET /v1/allocations': readsJob,
  'GET /v1/allocation/:id': readsById,
  'GET /v1/allocation/:id/services': readsById,
  'GET /v1/allocation/:id/why': readsById,
  'PUT /v1/allocation/:id/stop': onAllocation('alloc-lifecycle'),
  'GET /v1/evaluations': readsJob,
  'GET /v1/evaluations/count': readsJob,
  'GET /v1/evaluation/:id': readsById,
  'GET /v1/evaluation/:id/allocations': readsById,
  'GET /v1/deployments': readsJob,
  'GET /v1/deployment/:id': readsById,
  'GET /v1/deployment/allocations/:id': readsById,
  'PUT /v1/deployment/promote/:id': submits('promote-deployment'),
  'PUT /v1/deployment/fail/:id': submits('fail-deployment'),
  'PUT /v1/deployment/pause/:id': submits('pause-deployment'),
  'PUT /v1/deployment/allocation-health/:id': submits('set-alloc-health-deployment'),
  'GET /v1/services': readsJob,
  'GET /v1/service/:name': readsJob,
  'DELETE /v1/service/:name/:id': inNamespace('submit-job', 'delete-service-registration'),

  'GET /v1/client/fs/logs/:id': onAllocation('read-logs', 'read-fs'),
  'GET /v1/client/fs/ls/:id': onAllocation('read-fs'),
  'GET /v1/client/fs/stat/:id': onAllocation('read-fs'),
  'GET /v1/client/fs/cat/:id': onAllocation('read-fs'),
  'GET /v1/client/fs/readat/:id': onAllocation('read-fs'),
  'GET /v1/client/fs/stream/:id': onAllocation('read-fs'),
  'GET /v1/client/allocation/:id/stats': onAllocation('read-job'),
  'GET /v1/client/allocation/:id/checks': onAllocation('read-job'),
  'PUT /v1/client/allocation/:id/restart': onAllocation('alloc-lifecycle'),
  'PUT /v1/client/allocation/:id/signal': onAllocation('alloc-lifecycle'),
  'GET /v1/client/allocation/:id/exec': execs,
  'GET /v1/client/stats': reads('node'),
  'GET /v1/client/metadata': reads('node'),
  'PUT /v1/client/metadata': writes('node'),

  'GET /v1/vars': anyCaller,
  'GET /v1/var/*': readsVariable,
  'PUT /v1/var/*': onItsVariable('write'),
  'DELETE /v1/var/*': onItsVariable('destroy'),

  'GET /v1/namespaces': anyCaller,
  'GET /v1/namespace/:name': need('any capability in the namespace', ({ acl, params }) =>
    acl.knowsNamespace(params.name ?? ''),
  ),
  'PUT /v1/namespace': management,
  'PUT /v1/namespace/:name': management,
  'DELETE /v1/namespace/:name': management,

  'GET /v1/nodes': reads('node'),
  'GET /v1/nodes/usage': reads('node'),
  'GET /v1/node/:id': reads('node'),
  'GET /v1/node/:id/allocations': reads('node'),
  'PUT /v1/node/:id/eligibility': writes('node'),
  'PUT /v1/node/:id/evaluate': writes('node'),
  'PUT /v1/node/:id/purge': writes('node'),
  'GET /v1/node/:id/drain': reads('node'),
  'PUT /v1/node/:id/drain': writes('node'),
  'PUT /v1/node/:id/drain/plan': writes('node'),
  'GET /v1/drains': reads('node'),
  'PUT /v1/drains': writes('node'),
  'PUT /v1/drains/plan': writes('node'),
  'GET /v1/drain/:id': reads('node'),
  'DELETE /v1/drain/:id': writes('node'),

  'GET /v1/node/pools': anyCaller,
  'PUT /v1/node/pools': onSomePool('write'),
  'GET /v1/node/pool/:name': onPool('read'),
  'PUT /v1/node/pool/:name': onPool('write'),
  'DELETE /v1/node/pool/:name': onPool('delete'),
  'GET /v1/node/pool/:name/nodes': all(onPool('read'), reads('node')),
  'GET /v1/node/pool/:name/jobs': onPool('read'),
  'GET /v1/node/pool/:name/rebalance': reads('node'),
  'PUT /v1/node/pool/:name/rebalance': writes('node'),
  'PUT /v1/node/pool/:name/rebalance/plan': writes('node'),
  'DELETE /v1/node/pool/:name/rebalance': writes('node'),
  'GET /v1/fleet': either(reads('node'), reads('operator')),
  'PUT /v1/fleet': changesFleet,
  'PUT /v1/fleet/plan': changesFleet,

  // Its subject, and each entry or event, is checked in history/.
  'GET /v1/history': readsAnything,
  'GET /v1/availability': either(readsById, reads('node')),
  'GET /v1/event/stream': readsAnything,

  'GET /openapi.json': anyCaller,
  'GET /v1/openapi.json': anyCaller,
  'GET /v1/asyncapi.json': anyCaller,
  // Even a refusal is a commit, so a token that may write nothing gets none.
  'PUT /v1/inbox': either(
    submits(
      'register-job',
      'deregister-job',
      'purge-job',
      'scale-job',
      'dispatch-job',
      'promote-deployment',
      'fail-deployment',
    ),
    writes('node'),
    onSomePool('write', 'delete'),
  ),

  'GET /v1/operator/scheduler/configuration': reads('operator'),
  'PUT /v1/operator/scheduler/configuration': writes('operator'),
  'GET /v1/operator/schema': reads('operator'),
  'PUT /v1/operator/schema/upgrade': writes('operator'),
  'GET /v1/operator/snapshot': need('operator:snapshot-save', ({ acl }) => acl.savesSnapshots),
  'GET /v1/operator/verify': management,
  'GET /v1/operator/keyring/keys': management,
  'PUT /v1/operator/keyring/rotate': management,
  'PUT /v1/operator/import': management,
  'PUT /v1/system/gc': management,
  'PUT /v1/system/reconcile/summaries': management,
  'GET /v1/replication': reads('operator'),
  'GET /v1/replication/feed': management,
  'GET /v1/replication/usage': either(
    management,
    need(
      'node_pool:delete',
      ({ acl, call: { query } }) => query.text('kind') === 'pool' && acl.pool(query.text('name') ?? '', 'delete'),
    ),
  ),

  // It works once.
  'PUT /v1/acl/bootstrap': OPEN,
  // Any but a management token reads only itself, and its own policies and roles.
  'GET /v1/acl/token/self': anyCaller,
  'GET /v1/acl/token/:id': anyCaller,
  'GET /v1/acl/policies': anyCaller,
  'GET /v1/acl/policy/self': anyCaller,
  'GET /v1/acl/policy/:name': anyCaller,
  'GET /v1/acl/roles': anyCaller,
  'GET /v1/acl/role/:id': anyCaller,
  'GET /v1/acl/role/name/:name': anyCaller,
  'GET /v1/acl/tokens': management,
  'PUT /v1/acl/token': management,
  'PUT /v1/acl/token/:id': management,
  'DELETE /v1/acl/token/:id': management,
  'PUT /v1/acl/policy/:name': management,
  'DELETE /v1/acl/policy/:name': management,
  'PUT /v1/acl/role': management,
  'PUT /v1/acl/role/:id': management,
  'DELETE /v1/acl/role/:id': management,
  // These only say that Drover lacks something, as an unknown route does.
  'PUT /v1/acl/token/onetime': OPEN,
  'GET /v1/acl/*': OPEN,
  'PUT /v1/acl/*': OPEN,
  'DELETE /v1/acl/*': OPEN,
};

const ALIASES: Readonly<Record<string, string>> = { POST: 'PUT', HEAD: 'GET' };

export function routeKey(method: string, pattern: string): string {
  return `${ALIASES[method] ?? method} ${pattern}`;
}
