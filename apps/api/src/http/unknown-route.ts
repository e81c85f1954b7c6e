import { HttpError, quote, unsupported } from './errors.js';

/** Nomad's routes that Drover lacks. They are not 404s, which clients take for a missing object. */
const UNSUPPORTED: readonly (readonly [RegExp, string])[] = [
  [/^jobs\/statuses$/, "the job list of Nomad's own web UI (jobs/statuses)"],
  [/^job\/[^/]+\/dispatch\/payload$/, 'dispatching a raw payload; send it as base64 to job/:id/dispatch'],
  [/^job\/[^/]+\/actions?$/, 'job actions'],
  [/^(quotas?|quota-usages)(\/|$)/, 'quotas'],
  [/^sentinel\//, 'Sentinel policies'],
  [/^recommendations?(\/|$)/, 'recommendations'],
  [/^scaling\//, 'scaling policies'],
  [/^(volumes?|plugins?)(\/|$)/, 'volumes and storage plugins'],
  [/^search\/fuzzy$/, 'fuzzy search'],
  [/^deployment\/unblock\//, 'multi-region deployments (deployment unblock)'],
  [/^evaluations$/, 'deleting evaluations'],
  [/^operator\/(raft|autopilot|keyring|license|utilization|upgrade-check)/, "Nomad's own operator routes"],
  [/^agent\/(join|force-leave|servers|monitor|pprof|host|keyring|schedulers)/, "managing Nomad's own agent"],
  [/^client\/allocation\/[^/]+\/pause$/, 'task schedules (alloc pause)'],
  [/^client\/(allocation\/[^/]+\/)?gc$/, "collecting a node's garbage on request"],
  [/^client\/identity/, 'node identities'],
];

/** The answer to a request that no handler takes. */
export function unknownRoute(method: string, url: string): HttpError {
  const path = url.split('?', 1)[0] ?? '';
  const route = path.startsWith('/v1/') ? path.slice('/v1/'.length) : '';
  const feature = UNSUPPORTED.find(([pattern]) => pattern.test(route))?.[1];
  return feature ? unsupported(feature) : new HttpError(404, `Drover has no route ${method} ${quote(path)}`);
}
