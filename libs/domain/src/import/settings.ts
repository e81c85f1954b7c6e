// Nomad's pools and namespaces. An import keeps what Drover has a place for, and warns of the rest.
import type { Report } from '../jobspec/report.js';
import { DEFAULT_POOL } from '../pool/model.js';
import type { ItemOf } from './decide.js';
import type { Fields } from './fields.js';

/** Every replica holds them in memory. */
const MAX_NOTE_BYTES = 16 * 1024;

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(isSet) : Boolean(value);
}

function notesOf(object: Fields, report: Report): { name: string; description: string; meta: Record<string, string> } {
  const notes = { name: object.text('Name'), description: object.text('Description'), meta: object.labels('Meta') };
  if (JSON.stringify(notes).length > 2 * MAX_NOTE_BYTES) {
    report.refuse(`its description and meta may take ${MAX_NOTE_BYTES} bytes each`);
  }
  return notes;
}

export function poolOf(pool: Fields, report: Report): ItemOf<'ImportPools'> {
  const scheduling = pool.object('SchedulerConfiguration');
  const algorithm = scheduling.text('SchedulerAlgorithm');
  return {
    ...notesOf(pool, report),
    algorithm: algorithm ? report.oneOf('SchedulerAlgorithm', algorithm, ['binpack', 'spread']) : undefined,
    memoryOversubscription: scheduling.flag('MemoryOversubscriptionEnabled'),
  };
}

function patternsOf(rules: Fields, name: string, report: Report): string[] {
  const patterns = [rules.get(name) ?? []].flat();
  const valid = patterns.filter((pattern): pattern is string => typeof pattern === 'string' && pattern !== '');
  if (valid.length < patterns.length) report.refuse(`NodePoolConfiguration.${name}: expected a list of names`);
  return valid;
}

export function namespaceOf(namespace: Fields, report: Report): ItemOf<'ImportNamespaces'> {
  for (const field of ['Quota', 'Capabilities', 'VaultConfiguration', 'ConsulConfiguration']) {
    if (isSet(namespace.get(field))) report.warn(`${field} is not supported, and was left out`);
  }
  const rules = namespace.object('NodePoolConfiguration');
  const pools = {
    default: rules.text('Default') || DEFAULT_POOL,
    allowed: rules.has('Allowed') ? patternsOf(rules, 'Allowed', report) : null,
    denied: patternsOf(rules, 'Denied', report),
  };
  return { ...notesOf(namespace, report), pools: namespace.has('NodePoolConfiguration') ? pools : undefined };
}
