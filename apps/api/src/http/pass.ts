import type { Authorizer, Token } from '#libs/domain';
import { HttpError } from './errors.js';

/** Who asks, where ACLs are on. */
export interface Caller {
  /** As the log records them. */
  readonly name: string;
  readonly acl: Authorizer;
  /** What they presented, to pass on to another region. */
  readonly secret: string;
  readonly token?: Token;
}

/** What the guard gives a request that it lets in. */
export interface Pass {
  /** Kept current while a read lasts. */
  readonly caller: Caller;
  /** Aborts, with the refusal, once the caller would no longer be let in. */
  readonly revoked: AbortSignal;
  /** Judges the request again, and throws a refusal. */
  confirm(): void;
  /** The same with the secret of a WebSocket's first frame, which is empty if that has none. */
  present(secret: string): void;
}

declare module 'fastify' {
  interface FastifyRequest {
    pass?: Pass;
  }
}

/** Clients match Nomad's words. */
export function denied(reason?: string): HttpError {
  return new HttpError(403, reason ? `Permission denied: ${reason}` : 'Permission denied');
}
