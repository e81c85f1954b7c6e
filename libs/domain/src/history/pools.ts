import type { FleetEvent } from '../fleet/events.js';
import type { PoolEvent } from '../pool/model.js';
import { ofRow, untold, type Fact, type Teller, type Tellers } from './fact.js';
import { FLEET_SUBJECT, rowSubject } from './subjects.js';
import { counted, saying } from './words.js';

export function poolFact(name: string, what: string): Fact {
  return { summary: `Pool ${name} ${what}`, about: [rowSubject('pools', name)] };
}

/** A member's story is part of that of the node pool that it joins, and of its node. */
function ofMember<Event extends { readonly memberId: string }>(
  what: (event: Event) => string,
  links: (event: Event) => Partial<Fact> = () => ({}),
): Teller<Event> {
  return ofRow(
    'members',
    ({ memberId }) => memberId,
    ({ id, pool, shape, nodeId }, event) => ({
      summary: `Member ${id} of the managed pool ${pool} ${what(event)}`,
      about: [rowSubject('pools', shape.joins), ...(nodeId === null ? [] : [rowSubject('nodes', nodeId)])],
      ...links(event),
    }),
  );
}

export const poolTellers: Tellers<PoolEvent | FleetEvent> = {
  PoolApplied: ({ name }, scene) => poolFact(name, scene.before('pools', name) ? 'was updated' : 'was created'),
  PoolDeleted: ({ name }) => poolFact(name, 'was deleted'),

  FleetApplied({ declaration: { pools } }, scene) {
    const earlier = [...scene.changed('fleet').values()].flatMap(({ before }) => before?.pools ?? []);
    const sizes = pools.map(({ name, replicas }) => `${name} with ${counted(replicas, 'member')}`);
    return {
      summary: `The fleet's spec was applied${saying(sizes.join(', ') || 'no managed pools')}`,
      about: [...pools, ...earlier].map(({ joins }) => rowSubject('pools', joins)),
      decides: [FLEET_SUBJECT],
    };
  },
  ManagedPoolRetired: ({ name }, scene) =>
    [...scene.changed('fleet').values()]
      .flatMap(({ before }) => before?.retiring.filter((pool) => pool.name === name) ?? [])
      .map(({ joins }) => poolFact(joins, `has no member of the retired managed pool ${name} left`)),
  ProviderListed: untold,

  MemberRequested: ofMember(() => 'was requested'),
  MemberCreateBegun: untold,
  MemberCreated: ofMember(() => 'has a machine'),
  MemberJoined: ofMember(() => 'has joined'),
  MemberAbandoned: ofMember(({ reason }) => `was given up${saying(reason)}`),
  MemberCallFailed: ofMember(({ message }) => `met an error from its provider${saying(message)}`),
  MemberMarkedForRemoval: ofMember(
    ({ reason }) => `is being retired${saying(reason)}`,
    ({ memberId }) => ({ decides: [rowSubject('members', memberId)], because: [FLEET_SUBJECT] }),
  ),
  MemberRecalled: ofMember(() => 'is needed after all, and stays'),
  MemberDrained: ofMember(() => 'is empty'),
  MemberDeleted: ofMember(() => 'had its machine deleted'),
  MemberReleased: ofMember(() => 'is gone'),
  MemberReappeared: ofMember(() => 'has turned up again, and will be deleted'),
};
