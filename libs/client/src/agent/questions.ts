// What an agent asks of the API on behalf of its node or one of its allocations, and what the API replies.
import { z } from 'zod';
import { lookupQuestions, lookupReplies } from './lookups.js';
import { refusalSchema } from './refusal.js';
import { shutdownQuestions, shutdownReplies } from './shutdown.js';
import { transferQuestions, transferReplies } from './transfer.js';

export const questionSchema = z.discriminatedUnion('method', [
  ...lookupQuestions,
  ...transferQuestions,
  ...shutdownQuestions,
]);
export type Question = z.infer<typeof questionSchema>;
export type QuestionOf<Method extends Question['method']> = Extract<Question, { method: Method }>;

export const replySchema = z.discriminatedUnion('kind', [
  refusalSchema,
  ...lookupReplies,
  ...transferReplies,
  ...shutdownReplies,
]);
export type Reply = z.infer<typeof replySchema>;
