import { z } from 'zod';
import { id, instant } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { declarationSchema, providerNameSchema, shapeSchema } from './model.js';

const member = { memberId: id };

export const fleetEvents = [
  record('FleetApplied', 1, { declaration: declarationSchema, givenUp: z.array(id) }),
  record('ManagedPoolRetired', 1, { name: id }),
  record('ProviderListed', 1, { provider: providerNameSchema, strayIds: z.array(id), error: z.string().nullable() }),

  record('MemberRequested', 1, { ...member, pool: id, shape: shapeSchema }),
  record('MemberCreateBegun', 1, { ...member, lateUntilMs: instant }),
  record('MemberCreated', 1, member),
  record('MemberJoined', 1, { ...member, nodeId: id }),
  record('MemberAbandoned', 1, { ...member, reason: z.string() }),
  record('MemberCallFailed', 1, { ...member, message: z.string(), retryAtMs: instant }),

  record('MemberMarkedForRemoval', 1, { ...member, reason: z.string() }),
  record('MemberRecalled', 1, member),
  record('MemberDrained', 1, member),
  record('MemberDeleted', 1, member),
  record('MemberReleased', 1, member),
  record('MemberReappeared', 1, member),
];
export type FleetEvent = ValueOf<typeof fleetEvents>;
