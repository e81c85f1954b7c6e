/** What a constraint or a spread can ask about a node. */
export interface NodeFacts {
  readonly id: string;
  readonly name: string;
  readonly datacenter: string;
  readonly pool: string;
  readonly nodeClass: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly meta: Readonly<Record<string, string>>;
}

const NODE_FIELDS = new Map<string, 'id' | 'name' | 'datacenter' | 'pool' | 'nodeClass'>([
  ['${node.unique.id}', 'id'],
  ['${node.unique.name}', 'name'],
  ['${node.datacenter}', 'datacenter'],
  ['${node.pool}', 'pool'],
  ['${node.class}', 'nodeClass'],
]);
const ATTRIBUTE_PREFIX = '${attr.';
const META_PREFIX = '${meta.';

export function isReference(target: string): boolean {
  return target.startsWith('${');
}

/** Whether some node could have a value for this reference. */
export function isKnownReference(target: string): boolean {
  if (NODE_FIELDS.has(target)) return true;
  return target.endsWith('}') && (target.startsWith(ATTRIBUTE_PREFIX) || target.startsWith(META_PREFIX));
}

function lookUp(values: Readonly<Record<string, string>>, key: string): string | undefined {
  return Object.hasOwn(values, key) ? values[key] : undefined;
}

/** The node's value for `${attr.x}`, `${meta.x}` or `${node.x}`, if it has one. Other text stands for itself. */
export function resolveTarget(target: string, node: NodeFacts): string | undefined {
  if (!isReference(target)) return target;
  if (!target.endsWith('}')) return undefined;
  if (target.startsWith(ATTRIBUTE_PREFIX)) return lookUp(node.attributes, target.slice(ATTRIBUTE_PREFIX.length, -1));
  if (target.startsWith(META_PREFIX)) return lookUp(node.meta, target.slice(META_PREFIX.length, -1));
  const field = NODE_FIELDS.get(target);
  return field && node[field];
}
