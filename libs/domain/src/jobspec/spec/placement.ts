import { z } from 'zod';
import { text, whole } from './values.js';

export const constraintSchema = z.object({ LTarget: text, Operand: text, RTarget: text });

/** From -100 to 100: a negative weight keeps work away. */
export const affinitySchema = constraintSchema.extend({ Weight: whole });

export const spreadSchema = z.object({
  Attribute: text,
  Weight: whole,
  /** Empty means an even spread. The value `*` stands for every value that is not listed. */
  SpreadTarget: z.array(z.object({ Value: text, Percent: whole })),
});

export type Constraint = z.infer<typeof constraintSchema>;
export type Affinity = z.infer<typeof affinitySchema>;
export type Spread = z.infer<typeof spreadSchema>;
