import { aclEvents } from '../acl/model.js';
import { allocationEvents } from '../allocation/events.js';
import { placementRun } from '../allocation/placement-run.js';
import { reportRun } from '../allocation/report-run.js';
import { deploymentEvents } from '../deployment/events.js';
import { drainEvents } from '../drain/events.js';
import { evaluationEvents } from '../evaluation/model.js';
import { fleetEvents } from '../fleet/events.js';
import { formatEvents } from '../format/model.js';
import { gcEvents } from '../gc/model.js';
import { importEvents } from '../import/model.js';
import { inboxEvents } from '../inbox/model.js';
import { jobEvents } from '../job/events.js';
import { launchEvents } from '../launch/model.js';
import { namespaceEvents } from '../namespace/model.js';
import { nodeEvents } from '../node/events.js';
import { poolEvents } from '../pool/model.js';
import { rebalanceEvents } from '../rebalance/model.js';
import { regionEvents } from '../region/model.js';
import { schedulerEvents } from '../scheduler/model.js';
import { family, type ValueOf } from '../schema/versioned.js';
import { variableEvents } from '../variable/model.js';

const kinds = [
  ...aclEvents,
  ...allocationEvents,
  ...deploymentEvents,
  ...drainEvents,
  ...evaluationEvents,
  ...fleetEvents,
  ...formatEvents,
  ...gcEvents,
  ...importEvents,
  ...inboxEvents,
  ...jobEvents,
  ...launchEvents,
  ...namespaceEvents,
  ...nodeEvents,
  ...poolEvents,
  ...rebalanceEvents,
  ...regionEvents,
  ...schedulerEvents,
  ...variableEvents,
];

const storedKinds = [...kinds, placementRun, reportRun];

export const events = family('event', storedKinds);
/** An event, or a run of like ones. */
export type StoredEvent = ValueOf<typeof storedKinds>;
export type DomainEvent = ValueOf<typeof kinds>;
export type EventOf<Type extends DomainEvent['type']> = Extract<DomainEvent, { type: Type }>;
