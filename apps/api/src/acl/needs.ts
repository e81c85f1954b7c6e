// The words that the table of routes is written in.
import {
  mayExec,
  type Allocation,
  type Area,
  type Authorizer,
  type NamespaceCapability,
  type PoolCapability,
  type State,
  type VariableCapability,
} from '#libs/domain';
import { found, type Call } from '../http/index.js';

export interface Attempt {
  readonly acl: Authorizer;
  readonly call: Call;
  readonly params: Readonly<Record<string, string | undefined>>;
  readonly state: State;
}

type Test = (attempt: Attempt) => boolean;

export interface Need extends Test {
  /** In a policy's words, for the OpenAPI document. */
  readonly text: string;
}

export function need(text: string, test: Test): Need {
  return Object.assign(test, { text });
}

/** Needs no token, and no log. */
export const OPEN = 'open';

/** A valid token, or the anonymous policy. What such a route shows is filtered. */
export const anyCaller = need('any token', () => true);
export const management = need('a management token', ({ acl }) => acl.isManagement);

const anyOf = (scope: string, wanted: readonly string[]): string => `${scope}:${wanted.join('|')}`;

export function all(...needs: Need[]): Need {
  return need(needs.map(({ text }) => text).join(' and '), (attempt) => needs.every((each) => each(attempt)));
}

export function either(...needs: Need[]): Need {
  return need(needs.map(({ text }) => text).join(' or '), (attempt) => needs.some((each) => each(attempt)));
}

export const reads = (area: Area): Need => need(`${area}:read`, ({ acl }) => acl.area(area, 'read'));
export const writes = (area: Area): Need => need(`${area}:write`, ({ acl }) => acl.area(area, 'write'));

/** In the query's namespace. With `*`, in some namespace, and rows are filtered. */
export function inNamespace(...wanted: NamespaceCapability[]): Need {
  return need(anyOf('namespace', wanted), ({ acl, call: { listedNamespace: name } }) =>
    name === undefined ? acl.someNamespace(...wanted) : acl.namespace(name, ...wanted),
  );
}

/** Only the row that is read, or the command that is sent, tells the real namespace, and it is checked there. */
export function inItsNamespace(...wanted: NamespaceCapability[]): Need {
  return need(anyOf('namespace', wanted), ({ acl }) => acl.someNamespace(...wanted));
}

function allocationOf({ state, params }: Attempt): Allocation {
  return found(state.allocations.get(params.id ?? null), 'alloc');
}

/** In the namespace of the allocation `:id`. */
export function onAllocation(...wanted: NamespaceCapability[]): Need {
  return need(
    anyOf('namespace', wanted),
    (attempt) =>
      attempt.acl.someNamespace(...wanted) && attempt.acl.namespace(allocationOf(attempt).namespace, ...wanted),
  );
}

export const execs = all(
  inItsNamespace('alloc-exec'),
  need('namespace:alloc-node-exec for a raw_exec task', (attempt) =>
    mayExec(attempt.acl, attempt.state, allocationOf(attempt), attempt.call.query.text('task')),
  ),
);

/** On the pool `:name`. */
export const onPool = (wanted: PoolCapability): Need =>
  need(`node_pool:${wanted}`, ({ acl, params }) => acl.pool(params.name ?? '', wanted));
export const onSomePool = (...wanted: PoolCapability[]): Need =>
  need(anyOf('node_pool', wanted), ({ acl }) => acl.somePool(...wanted));

export const readsVariable = need('variables:read', ({ acl, call, params }) =>
  acl.variable(call.namespace, params['*'] ?? '', 'read'),
);
/** The command is checked against its own namespace and path. */
export const onItsVariable = (wanted: VariableCapability): Need =>
  need(`variables:${wanted}`, ({ acl }) => acl.someVariable(wanted));
