// A command in a task. Its output is pulled and its input pushed a piece at a time, so neither end outruns the other.
import { z } from 'zod';

/** What may wait at either end, in either direction, before the sender is held up. */
export const MAX_EXEC_BUFFER_BYTES = 256 * 1024;
/** A node kills a command that it has heard nothing about for this long, as when the API that served it has died. */
export const EXEC_LEASE_MS = 30_000;

/** The kernel keeps each in 16 bits. */
export const terminalCells = z.number().int().min(0).max(65_535);
const sizeSchema = z.object({ rows: terminalCells, columns: terminalCells });
export type ExecSize = z.infer<typeof sizeSchema>;

const execId = z.string();

export const execCalls = [
  z.object({
    method: z.literal('startExec'),
    execId,
    task: z.string(),
    command: z.array(z.string()),
    terminal: sizeSchema.nullable(),
  }),
  // Waits a moment for output.
  z.object({ method: z.literal('readExec'), execId }),
  // `data` is base64. Refused as `busy`, with none of it taken, while the command is behind with its input.
  z.object({
    method: z.literal('writeExec'),
    execId,
    data: z.string(),
    close: z.boolean(),
    size: sizeSchema.nullable(),
  }),
  z.object({ method: z.literal('endExec'), execId }),
] as const;

export const execOutcomes = [
  // In base64. The exit status comes with the last of it.
  z.object({ kind: z.literal('output'), stdout: z.string(), stderr: z.string(), status: z.number().int().nullable() }),
] as const;
