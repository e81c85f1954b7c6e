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

export type Need = (attempt: Attempt) => boolean;

/** Needs no token, and no log. */
export const OPEN = 'open';

/** A valid token, or the anonymous policy. What such a route shows is filtered. */
export const anyCaller: Need = () => true;
export const management: Need = ({ acl }) => acl.isManagement;

export const all =
  (...needs: Need[]): Need =>
  (attempt) =>
    needs.every((need) => need(attempt));
export const either =
  (...needs: Need[]): Need =>
  (attempt) =>
    needs.some((need) => need(attempt));

export const reads =
  (area: Area): Need =>
  ({ acl }) =>
    acl.area(area, 'read');
export const writes =
  (area: Area): Need =>
  ({ acl }) =>
    acl.area(area, 'write');

/** In the query's namespace. With `*`, in some namespace, and rows are filtered. */
export function inNamespace(...wanted: NamespaceCapability[]): Need {
  return ({ acl, call: { listedNamespace: name } }) =>
    name === undefined ? acl.someNamespace(...wanted) : acl.namespace(name, ...wanted);
}

/** Only the row that is read, or the command that is sent, tells the real namespace, and it is checked there. */
export function inItsNamespace(...wanted: NamespaceCapability[]): Need {
  return ({ acl }) => acl.someNamespace(...wanted);
}

function allocationOf({ state, params }: Attempt): Allocation {
  return found(state.allocations.get(params.id ?? null), 'alloc');
}

/** In the namespace of the allocation `:id`. */
export function onAllocation(...wanted: NamespaceCapability[]): Need {
  return all(inItsNamespace(...wanted), (attempt) => attempt.acl.namespace(allocationOf(attempt).namespace, ...wanted));
}

export const execs: Need = all(inItsNamespace('alloc-exec'), (attempt) =>
  mayExec(attempt.acl, attempt.state, allocationOf(attempt), attempt.call.query.text('task')),
);

/** On the pool `:name`. */
export const onPool =
  (wanted: PoolCapability): Need =>
  ({ acl, params }) =>
    acl.pool(params.name ?? '', wanted);
export const onSomePool =
  (...wanted: PoolCapability[]): Need =>
  ({ acl }) =>
    acl.somePool(...wanted);

export const readsVariable: Need = ({ acl, call, params }) => acl.variable(call.namespace, params['*'] ?? '', 'read');
/** The command is checked against its own namespace and path. */
export const onItsVariable =
  (wanted: VariableCapability): Need =>
  ({ acl }) =>
    acl.someVariable(wanted);
