import { z } from 'zod';
import { lenient, type CommandOf } from '#libs/domain';
import type { Asked } from '../http/index.js';
import { checkSame, labels, text } from '../wire/fields.js';

export const dispatchBody = lenient({
  Namespace: text,
  JobID: text,
  Payload: z.base64('expected base64').optional(),
  Meta: labels,
  IdPrefixTemplate: text,
  IdempotencyToken: text,
  /** Zero means the job's own. */
  Priority: z.number().int().min(0).max(100).default(0),
});

export function dispatchCommand(asked: Asked, jobId: string): CommandOf<'DispatchJob'> {
  const body = asked.optionalBody(dispatchBody);
  checkSame('The job ID', body.JobID, jobId);
  return {
    type: 'DispatchJob',
    namespace: asked.query.text('namespace') ? asked.namespace : body.Namespace || asked.namespace,
    jobId,
    payload: body.Payload || null,
    meta: body.Meta,
    idPrefix: body.IdPrefixTemplate,
    idempotencyToken: asked.query.text('idempotency_token') ?? body.IdempotencyToken,
    priority: body.Priority || null,
  };
}
