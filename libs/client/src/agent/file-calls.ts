// An allocation's files. Paths are relative to its directory.
import { z } from 'zod';

const whole = z.number().int().nonnegative();

/** One read of a file, which is all the memory that a slow reader holds. */
export const MAX_FILE_CHUNK_BYTES = 256 * 1024;

export const originSchema = z.object({ origin: z.enum(['start', 'end']), offset: whole });
export type Origin = z.infer<typeof originSchema>;

/** `identity` tells the file from another that has taken its name. */
const filePositionSchema = z.object({ identity: z.string(), offset: whole });
const fileStartSchema = z.union([filePositionSchema, originSchema]);
export type FileStart = z.infer<typeof fileStartSchema>;

const fileEntrySchema = z.object({ name: z.string(), mode: whole, size: whole, modifiedMs: z.number() });
export type FileEntry = z.infer<typeof fileEntrySchema>;

export const fileCalls = [
  z.object({ method: z.literal('statFile'), path: z.string() }),
  // A page of the names that sort after `after`.
  z.object({ method: z.literal('listFiles'), path: z.string(), after: z.string() }),
  z.object({ method: z.literal('readFile'), path: z.string(), from: fileStartSchema, wait: z.boolean() }),
] as const;

export const fileOutcomes = [
  z.object({ kind: z.literal('entry'), entry: fileEntrySchema }),
  z.object({ kind: z.literal('entries'), entries: z.array(fileEntrySchema), next: z.string().nullable() }),
  z.object({
    kind: z.literal('file'),
    /** In base64, and empty at the end of the file. */
    data: z.string(),
    next: filePositionSchema,
    size: whole,
    /** The file was truncated or replaced, so `data` is from its start. */
    rewound: z.boolean(),
  }),
] as const;
