import type { FastifyRequest } from 'fastify';
import { badRequest, isForUi } from '../http/index.js';

/** They look rows up only by key, so `Reads` can serve them from history as they are. */
const ROUTES_WITH_A_PAST = new Set([
  '/v1/job/:id',
  '/v1/job/:id/summary',
  '/v1/node/:id',
  '/v1/allocation/:id',
  '/v1/node/pool/:name',
]);

/** Any other route would answer with the present, and seem to have shown the past. */
export function refuseMisplacedAt(request: FastifyRequest): void {
  const at: unknown = Object(request.query).at;
  // The web UI's page reads `at` for itself.
  if (at === undefined || request.is404 || isForUi(request)) return;
  const isRead = request.method === 'GET' || request.method === 'HEAD';
  if (!isRead || !ROUTES_WITH_A_PAST.has(request.routeOptions.url ?? '')) {
    throw badRequest('"at" works only when reading one job, job summary, node, allocation or node pool');
  }
  if (typeof at !== 'string' || at === '') throw badRequest('"at" needs one value: an index or a time');
}
