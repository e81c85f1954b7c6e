// How a migrating disk reaches its next node: that node asks the API for a chunk at a time, and the API asks the old one.
import { z } from 'zod';

const whole = z.number().int().nonnegative();

/** Where to go on: a path by its names, and a byte of that file. The start is no names. The old node remembers nothing. */
export const diskCursorSchema = z.object({ names: z.array(z.string()), offset: whole });
export type DiskCursor = z.infer<typeof diskCursorSchema>;

const diskPieceSchema = z.object({
  kind: z.enum(['directory', 'file', 'link']),
  /** Within the allocation's directory. */
  path: z.string(),
  mode: whole,
  modifiedMs: z.number(),
  owner: z.object({ uid: whole, gid: whole }),
  /** A link's target, or in base64 a file's bytes from `offset` on. */
  data: z.string(),
  offset: whole,
});
export type DiskPiece = z.infer<typeof diskPieceSchema>;

/** `next` is null after the last. */
export const diskChunkSchema = z.object({
  kind: z.literal('disk'),
  pieces: z.array(diskPieceSchema),
  next: diskCursorSchema.nullable(),
});
export type DiskChunk = z.infer<typeof diskChunkSchema>;

export const transferQuestions = [
  z.object({ method: z.literal('readDisk'), allocId: z.string(), from: diskCursorSchema }),
] as const;
export const transferReplies = [diskChunkSchema] as const;
