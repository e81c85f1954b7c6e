import type { DomainEvent, EventOf } from '../state/events.js';
import { allocationTellers } from './allocations.js';
import { collectionTellers } from './collections.js';
import { deploymentTellers } from './deployments.js';
import { drainTellers } from './drains.js';
import { untold, type Fact, type Tellers } from './fact.js';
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

function tell<Type extends DomainEvent['type']>(event: EventOf<Type> & { type: Type }, scene: Scene): readonly Fact[] {
  const told = tellers[event.type as Type](event, scene);
  return 'summary' in told ? [told] : told;
}

/** What a commit adds to history, in the order of its events. */
export function entriesOf(scene: Scene): Entry[] {
  return scene.commit.events.flatMap((event) => tell(event, scene).map((fact) => ({ event: event.type, ...fact })));
}
