import { z } from 'zod';
import { lenient, type CommandOf } from '#libs/domain';
import { badRequest, type Asked } from '../http/index.js';
import { checkSame, labels, note, notSupported, text } from '../wire/fields.js';

export const poolBody = lenient({
  Name: text,
  Description: note(text),
  Meta: labels,
  SchedulerConfiguration: lenient({
    SchedulerAlgorithm: z.enum(['binpack', 'spread', ''], 'is binpack or spread').optional(),
    MemoryOversubscriptionEnabled: z.boolean().optional(),
  }).optional(),
  NodeIdentityTTL: notSupported('node identities'),
});

export function applyPoolCommand(asked: Asked, inPath?: string): CommandOf<'ApplyPool'> {
  const body = asked.body(poolBody);
  const name = inPath ?? body.Name;
  if (!name) throw badRequest('A node pool needs a Name');
  checkSame('Name', body.Name, name);
  const algorithm = body.SchedulerConfiguration?.SchedulerAlgorithm || undefined;
  const memoryOversubscription = body.SchedulerConfiguration?.MemoryOversubscriptionEnabled;
  return { type: 'ApplyPool', name, description: body.Description, meta: body.Meta, algorithm, memoryOversubscription };
}
