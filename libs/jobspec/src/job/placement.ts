import type { JsonObject } from '../hcl/value.js';
import { BOOL, INT8, LABEL, TEXT, many, nullable, plain, table, unsigned } from './table.js';

/** `version = "1.2"` stands for the operator and the value. Of several, the last in this list counts. */
const SHORTHANDS = ['version', 'semver', 'regexp', 'set_contains_all', 'set_contains_any', 'set_contains'];

const comparison = {
  LTarget: plain('attribute', TEXT),
  RTarget: plain('value', TEXT),
  Operand: plain('operator', TEXT),
  ...Object.fromEntries(SHORTHANDS.map((name) => [name, plain(name, TEXT)])),
};

function applyShorthands(object: JsonObject): void {
  for (const name of SHORTHANDS) if (object[name]) Object.assign(object, { Operand: name, RTarget: object[name] });
  object.Operand ||= '=';
}

function finishConstraint(object: JsonObject): void {
  applyShorthands(object);
  const { hosts, property } = object;
  if (typeof hosts === 'boolean') Object.assign(object, { Operand: 'distinct_hosts', RTarget: String(hosts) });
  if (property) Object.assign(object, { Operand: 'distinct_property', LTarget: property });
}

const constraint = table(
  { ...comparison, hosts: nullable('distinct_hosts', BOOL), property: plain('distinct_property', TEXT) },
  { finish: finishConstraint },
);

const affinity = table({ ...comparison, Weight: nullable('weight', INT8, 50) }, { finish: applyShorthands });

const spread = table({
  Attribute: plain('attribute', TEXT),
  Weight: nullable('weight', INT8, 50),
  SpreadTarget: many('target', table({ Value: LABEL, Percent: plain('percent', unsigned(8)) })),
});

export const Constraints = many('constraint', constraint);
export const Affinities = many('affinity', affinity);
export const Spreads = many('spread', spread);
