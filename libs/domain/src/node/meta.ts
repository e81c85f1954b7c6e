// A node's dynamic meta. Its agent keeps it, and the log holds only the result.
import { z } from 'zod';
import { sameJson } from '../jobspec/compare.js';
import type { CommandOf } from '../state/commands.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';

/** All of it is part of every registration, and of every row that shows the node. */
export const MAX_DYNAMIC_META_CHARACTERS = 64 * 1024;
/** What `${meta.<key>}` can name. */
const KEY = /^[\p{L}_][\p{L}\p{N}_-]*(\.[\p{L}\p{N}_-]+)*$/u;

/** A null unsets its key. */
export const metaChangesSchema = z.record(z.string(), z.string().nullable());
export type MetaChanges = z.infer<typeof metaChangesSchema>;
type Meta = Readonly<Record<string, string>>;

export function effectiveMeta(fixed: Meta, dynamic: MetaChanges): Record<string, string> {
  const entries = Object.entries<string | null>({ ...fixed, ...dynamic });
  return Object.fromEntries(entries.flatMap(([key, value]) => (value === null ? [] : [[key, value]])));
}

/** A null is kept only where it hides a key that the agent was started with. */
export function changeMeta(
  fixed: Meta,
  before: MetaChanges,
  changes: MetaChanges,
): { ok: true; dynamic: MetaChanges } | Refusal {
  for (const [key, value] of Object.entries(changes)) {
    const name = `meta key ${JSON.stringify(key.slice(0, 128))}`;
    if (value !== null && !KEY.test(key)) {
      return refuse('invalid', `${name} must begin with a letter, and be letters, digits, "_" and "-" between dots`);
    }
    if (value?.includes('\0')) return refuse('invalid', `the value of ${name} holds a NUL character`);
  }
  const entries = Object.entries({ ...before, ...changes });
  const dynamic = Object.fromEntries(entries.filter(([key, value]) => value !== null || Object.hasOwn(fixed, key)));
  if (JSON.stringify(dynamic).length <= MAX_DYNAMIC_META_CHARACTERS) return { ok: true, dynamic };
  return refuse('too-large', `a node's dynamic meta may have ${MAX_DYNAMIC_META_CHARACTERS} characters in all`);
}

/** `meta` was read from the agent when the node stood at `modifyIndex`, so an older reading never replaces a newer. */
export function setNodeMeta(draft: Draft, { nodeId, meta, modifyIndex }: CommandOf<'SetNodeMeta'>): Result {
  const node = draft.state.nodes.get(nodeId);
  if (!node) return refuse('not-found', 'node not found');
  if (sameJson(node.meta, meta)) return DONE;
  if (node.modifyIndex !== modifyIndex) return refuse('conflict', 'the node has changed since its meta was read');
  const { id, secretHash, status, statusSinceMs, eligible, drain, lastDrain, notices, ...rest } = node;
  const { createIndex, modifyIndex: unchanged, ...profile } = rest;
  draft.emit({ type: 'NodeRegistered', nodeId, secretHash, profile: { ...profile, meta }, createdPool: false });
  return DONE;
}
