import { z } from 'zod';

export const refusalSchema = z.object({
  kind: z.literal('refused'),
  code: z.enum(['invalid', 'forbidden', 'not-found', 'conflict', 'busy', 'unavailable', 'internal']),
  message: z.string(),
});
export type CallRefusal = z.infer<typeof refusalSchema>;

export function refuseCall(code: CallRefusal['code'], message: string): CallRefusal {
  return { kind: 'refused', code, message };
}
