import type { Question, Reply } from '#libs/client';
import type { Asking } from './asking.js';
import { answerLookup } from './lookups.js';
import type { NodeQuestion } from './shutdown.js';
import { answerReadDisk } from './transfer.js';

export function answerQuestion(question: Exclude<Question, NodeQuestion>, asking: Asking): Promise<Reply> {
  switch (question.method) {
    case 'lookup':
      return answerLookup(question, asking);
    case 'readDisk':
      return answerReadDisk(question, asking);
  }
}
