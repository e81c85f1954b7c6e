import { aclEvolvers } from '../acl/evolve.js';
import { allocationEvolvers } from '../allocation/evolve.js';
import { deploymentEvolvers } from '../deployment/evolve.js';
import { drainEvolvers } from '../drain/evolve.js';
import { evaluationEvolvers } from '../evaluation/evolve.js';
import { fleetEvolvers } from '../fleet/evolve.js';
import { formatEvolvers } from '../format/evolve.js';
import { gcEvolvers } from '../gc/evolve.js';
import { importEvolvers } from '../import/evolve.js';
import { inboxEvolvers } from '../inbox/evolve.js';
import { jobEvolvers } from '../job/evolve.js';
import { launchEvolvers } from '../launch/evolve.js';
import { namespaceEvolvers } from '../namespace/evolve.js';
import { nodeEvolvers } from '../node/evolve.js';
import { poolEvolvers } from '../pool/evolve.js';
import { rebalanceEvolvers } from '../rebalance/evolve.js';
import { regionEvolvers } from '../region/evolve.js';
import { schedulerEvolvers } from '../scheduler/evolve.js';
import type { Current } from '../schema/decode.js';
import { variableEvolvers } from '../variable/evolve.js';
import type { DomainEvent, EventOf } from './events.js';
import type { Moment, State } from './state.js';

type EventType = DomainEvent['type'];
type EvolverTable<Types extends EventType> = {
  readonly [Type in Types]: (state: State, event: EventOf<Type>, at: Moment) => void;
};
/** What each of a feature's events does to the state. None refuses, or reads a clock. */
export type Evolvers<Events extends DomainEvent> = EvolverTable<Events['type']>;

const evolvers: EvolverTable<EventType> = {
  ...aclEvolvers,
  ...allocationEvolvers,
  ...deploymentEvolvers,
  ...drainEvolvers,
  ...evaluationEvolvers,
  ...fleetEvolvers,
  ...formatEvolvers,
  ...gcEvolvers,
  ...importEvolvers,
  ...inboxEvolvers,
  ...jobEvolvers,
  ...launchEvolvers,
  ...namespaceEvolvers,
  ...nodeEvolvers,
  ...poolEvolvers,
  ...rebalanceEvolvers,
  ...regionEvolvers,
  ...schedulerEvolvers,
  ...variableEvolvers,
};

/** For a draft's own events, which were never bytes. It is not exported from the library. */
export function applyEvent<Type extends EventType>(
  state: State,
  event: EventOf<Type> & { type: Type },
  at: Moment,
): void {
  evolvers[event.type as Type](state, event, at);
}

export function evolve(state: State, event: Current<DomainEvent>, at: Moment): void {
  applyEvent(state, event, at);
}
