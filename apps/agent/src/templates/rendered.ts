import { z } from 'zod';

/** What a task's record keeps of one template, so that a later agent can tell whether anything has changed. */
export const renderedSchema = z.object({
  /** As the job spells it. */
  destination: z.string(),
  /** Digests of what it read, and of what it wrote. */
  inputs: z.string(),
  output: z.string(),
  /** The file has changed under the running task, and its change mode is yet to be applied. */
  isOwed: z.boolean(),
});
export type Rendered = z.infer<typeof renderedSchema>;
