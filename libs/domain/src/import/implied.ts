import { parseJob } from '../jobspec/parse-job.js';
import { DEFAULT_NAMESPACE } from '../namespace/model.js';
import { defaultPoolOf } from '../namespace/pools.js';
import type { Destination } from './documents.js';
import { Fields, type Json } from './fields.js';
import type { ImportRequest } from './request.js';

export const IMPLIED_WARNING = 'a job is in it, and the import does not hold it, so it is created with no settings';

/** What jobs live in, and is neither here nor in the import. One that was given and refused is not made up for. */
export function impliedHomes(
  { lists }: ImportRequest,
  { state, region }: Destination,
): Record<'NodePools' | 'Namespaces', Json[]> {
  const context = { region, defaultPoolOf: (namespace: string): string => defaultPoolOf(state, namespace) };
  const [pools, namespaces] = [new Set<string>(), new Set<string>()];
  for (const object of lists.Jobs) {
    const job = new Fields(object);
    const namespace = job.text('Namespace') || DEFAULT_NAMESPACE;
    const pool = job.text('NodePool') || context.defaultPoolOf(namespace);
    const [lacksPool, lacksNamespace] = [!state.pools.get(pool), !state.namespaces.get(namespace)];
    if (!(lacksPool || lacksNamespace) || !parseJob(job.with({ Region: undefined }).json, context).ok) continue;
    if (lacksPool) pools.add(pool);
    if (lacksNamespace) namespaces.add(namespace);
  }
  const without = (names: Set<string>, given: readonly Json[]): Json[] => {
    for (const object of given) names.delete(new Fields(object).text('Name'));
    return [...names].map((Name) => ({ Name }));
  };
  return { NodePools: without(pools, lists.NodePools), Namespaces: without(namespaces, lists.Namespaces) };
}
