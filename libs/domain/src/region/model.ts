import { z } from 'zod';
import { aclChangeSchema } from '../acl/model.js';
import { DEFAULT_NAMESPACE, namespaceSettings } from '../namespace/model.js';
import { isBuiltInPool, poolSettings } from '../pool/model.js';
import { id, indexes, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

/** A place in the authority's log. */
export const feedPositionSchema = z.object({ logId: id, index: whole });
export type FeedPosition = z.infer<typeof feedPositionSchema>;

/** The key of a table's only row. */
export const ONLY = 'only';

/** Whose pools and namespaces this region follows, and how far it has. There is none while it is its own authority. */
export const authoritySchema = z.object({ region: id, followed: feedPositionSchema.nullable(), ...indexes });
export type Authority = z.infer<typeof authoritySchema>;

const shared = { kind: z.enum(['pool', 'namespace']), name: id };
export type Shared = z.infer<z.ZodObject<typeof shared>>;

export function isBuiltIn({ kind, name }: Shared): boolean {
  return kind === 'pool' ? isBuiltInPool(name) : name === DEFAULT_NAMESPACE;
}

/** Says that a pool or namespace was deleted, so that no region has to infer that from its absence. */
export const tombstoneSchema = z.object({ ...shared, index: whole });
export type Tombstone = z.infer<typeof tombstoneSchema>;

export function sharedKey({ kind, name }: Shared): string {
  return `${kind}/${name}`;
}

/** What still stands of one of the authority's commits. */
export const sharedCommitSchema = z.object({
  index: whole,
  pools: z.array(z.object(poolSettings)),
  namespaces: z.array(z.object(namespaceSettings)),
  deleted: z.array(z.object(shared)),
  acl: z.array(aclChangeSchema).optional(),
});
export type SharedCommit = z.infer<typeof sharedCommitSchema>;

export const regionCommands = [
  record('FollowFeed', 1, {
    authority: id,
    /** The position that the feed was read from. If the region has moved on since, nothing is applied. */
    after: feedPositionSchema.nullable(),
    logId: id,
    commits: z.array(sharedCommitSchema),
  }),
];
export type RegionCommand = ValueOf<typeof regionCommands>;

export const regionEvents = [
  record('AuthoritySet', 1, { region: id.nullable() }),
  record('FeedFollowed', 1, { position: feedPositionSchema }),
  // The authority deleted it just as this region began to use it. It goes once nothing does.
  record('DeletionDeferred', 1, shared),
];
export type RegionEvent = ValueOf<typeof regionEvents>;
