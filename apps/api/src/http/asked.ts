import type { z } from 'zod';
import { DEFAULT_NAMESPACE } from '#libs/domain';
import { parseBody } from './body.js';
import { badRequest } from './errors.js';
import type { Query } from './query.js';

export const EVERY_NAMESPACE = '*';

/** What a write asks for, whether it came as a request or as a message of the inbox. */
export class Asked {
  constructor(
    readonly query: Query,
    private readonly content: unknown,
  ) {}

  /** The namespace of a route about one object. */
  get namespace(): string {
    const namespace = this.query.text('namespace') ?? DEFAULT_NAMESPACE;
    if (namespace === EVERY_NAMESPACE) throw badRequest('The namespace "*" works on lists only; name one namespace');
    return namespace;
  }

  body<Value>(schema: z.ZodType<Value>): Value {
    return parseBody(schema, this.content);
  }

  optionalBody<Value>(schema: z.ZodType<Value>): Value {
    return parseBody(schema, this.content ?? {});
  }
}
