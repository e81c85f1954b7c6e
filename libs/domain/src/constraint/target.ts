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

type Resolver = (node: NodeFacts) => string | undefined;

function lookUp(values: Readonly<Record<string, string>>, key: string): string | undefined {
  return Object.hasOwn(values, key) ? values[key] : undefined;
}

function resolverOf(reference: string): Resolver {
  const field = NODE_FIELDS.get(reference);
  if (field) return (node) => node[field];
  if (!isKnownReference(reference)) return () => undefined;
  const key = reference.slice(reference.indexOf('.') + 1, -1);
  return reference.startsWith(META_PREFIX) ? (node) => lookUp(node.meta, key) : (node) => lookUp(node.attributes, key);
}

/** A placement resolves the same few references on every node. */
const MAX_RESOLVERS = 64;
const resolvers = new Map<string, Resolver>();

/** The node's value for `${attr.x}`, `${meta.x}` or `${node.x}`, if it has one. Other text stands for itself. */
export function resolveTarget(target: string, node: NodeFacts): string | undefined {
  if (!isReference(target)) return target;
  let resolver = resolvers.get(target);
  if (!resolver) {
    if (resolvers.size >= MAX_RESOLVERS) resolvers.clear();
    resolvers.set(target, (resolver = resolverOf(target)));
  }
  return resolver(node);
}
