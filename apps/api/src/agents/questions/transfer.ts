import type { QuestionOf, Reply } from '#libs/client';
import type { Asking } from './asking.js';

export async function answerReadDisk(_question: QuestionOf<'readDisk'>, _asking: Asking): Promise<Reply> {
  return { kind: 'disk' };
}
