import type { JsonObject } from '../hcl/value.js';
import { blank, isApiKey, isObject, objectsIn, type Table } from './table.js';

/** Fills in the defaults that Nomad's SDK gives a job, in place. */
export function canonicalize(object: JsonObject, table: Table): void {
  table.canonicalize?.(object);
  for (const [key, field] of Object.entries(table.fields)) {
    if (!isApiKey(key)) continue;
    const { canonical, unset } = field;
    if (canonical !== undefined && (object[key] === null || object[key] === unset)) {
      object[key] = field.kind === 'one' ? blank(field.table) : canonical;
    }
    if (!('table' in field)) continue;
    const value = object[key];
    const inner = field.kind === 'by-label' && isObject(value) ? Object.values(value) : value;
    for (const child of objectsIn(inner)) canonicalize(child, field.table);
  }
}
