import { path, queryString } from '../api/request';
import type { JobName } from '../api/types';
import { decoded } from './location';

// These are the addresses that the `nomad` CLI prints, where it has one.

export const jobAddress = ({ JobID, Namespace }: JobName): string => path`/ui/jobs/${JobID}@${Namespace}`;
export const nodeAddress = (id: string): string => path`/ui/clients/${id}`;
export const poolAddress = (name: string): string => path`/ui/pools/${name}`;
export const allocationAddress = (id: string): string => path`/ui/allocations/${id}`;
export const deploymentAddress = (id: string): string => path`/ui/deployments/${id}`;
export const drainAddress = (id: string): string => path`/ui/drains/${id}`;
export const evaluationAddress = (id: string): string => `/ui/evaluations${queryString({ currentEval: id })}`;
export const variableAddress = (name: string, namespace: string): string =>
  path`/ui/variables/var/${name}@${namespace}`;

/**
 * Reads `NAME@NAMESPACE/tab` or `NAME/tab`. The CLI leaves a name's own `/` and `@` unescaped, and a namespace has
 * neither, so the last `@` is the one that counts.
 */
export function parseNamespaced(
  rest: string,
  tabs: readonly string[],
): { name: string; namespace: string | undefined; tab: string } {
  const trimmed = rest.replace(/\/$/, '');
  const tab = tabs.find((each) => trimmed.endsWith(`/${each}`)) ?? '';
  const whole = tab ? trimmed.slice(0, -tab.length - 1) : trimmed;
  const [, name = whole, namespace] = /^(.+)@([\w-]+)$/.exec(whole) ?? [];
  return { name: decoded(name), namespace, tab };
}
