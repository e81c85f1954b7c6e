import type { DomainEvent, EventOf } from '../state/events.js';
import { allocationTellers } from './allocations.js';
import { collectionTellers } from './collections.js';
import { deploymentTellers } from './deployments.js';
import { drainTellers } from './drains.js';
import { untold, type Fact, type Tellers, type Told } from './fact.js';
import { importTellers } from './imports.js';
import { jobTellers } from './jobs.js';
import { launchTellers } from './launches.js';
import { nodeTellers } from './nodes.js';
import { poolFact, poolTellers } from './pools.js';
import type { Scene } from './scene.js';

export interface Entry extends Fact {
  /** The type of the event that it tells of. */
  readonly event: string;
}

/** Total, so that whoever adds an event decides what history says of it. */
const tellers: Tellers<DomainEvent> = {
  ...allocationTellers,
  ...collectionTellers,
  ...deploymentTellers,
  ...drainTellers,
  ...importTellers,
  ...jobTellers,
  ...launchTellers,
  ...nodeTellers,
  ...poolTellers,
  AclBootstrapped: untold,
  AclObjectDeleted: untold,
  AclPolicyApplied: untold,
  AclRoleApplied: untold,
  AclTokenApplied: untold,
  AclTokenExpired: untold,
  AuthoritySet: untold,
  DeletionDeferred: ({ kind, name }) =>
    kind === 'pool' ? poolFact(name, 'was deleted in the authoritative region, and goes here once it is unused') : [],
  FeedFollowed: untold,
  InboxAdvanced: untold,
  MessageReceived: untold,
  NamespaceApplied: untold,
  NamespaceDeleted: untold,
  ReceiptsForgotten: untold,
  SchedulerConfigured: untold,
  StoreReported: untold,
  UpgradeBegun: untold,
  UpgradeSnapshotTaken: untold,
  VariableDeleted: untold,
  VariableLockReleased: untold,
  VariableLockRenewed: untold,
  VariablePut: untold,
  VariableResealed: untold,
};

function tell<Type extends DomainEvent['type']>(event: EventOf<Type> & { type: Type }, scene: Scene): Told {
  return tellers[event.type as Type](event, scene);
}

function factsOf(told: Told): readonly Fact[] {
  if (typeof told === 'function') return told();
  return 'summary' in told ? [told] : told;
}

/** Takes what it needs of the state now. The result gives what the commit adds to history, in the order of its events. */
export function entriesOf(scene: Scene): () => Entry[] {
  return putInWords(scene.commit.events.map((event) => [event.type, tell(event, scene)]));
}

/** Apart, so that the result does not hold on to the scene. */
function putInWords(events: readonly (readonly [type: string, told: Told])[]): () => Entry[] {
  return () => events.flatMap(([event, told]) => factsOf(told).map((fact) => ({ event, ...fact })));
}
