import type { QuestionOf, Reply } from '#libs/client';
import type { Asking } from './asking.js';

export async function answerLookup(_question: QuestionOf<'lookup'>, _asking: Asking): Promise<Reply> {
  return { kind: 'found' };
}
