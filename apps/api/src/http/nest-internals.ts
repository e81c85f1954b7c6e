// All that the API changes in Nest. Its test fails if a new version no longer has it.
import { RouterExecutionContext } from '@nestjs/core/router/router-execution-context.js';

/**
 * For the sake of interceptors, of which the API has none, Nest files each request in a WeakMap under a key that the entry
 * itself holds. Only a full collection frees such an entry, so every request and its answer would reach the old heap.
 */
export function letRequestsDieYoung(): void {
  Reflect.set(RouterExecutionContext.prototype, 'settleHandlerStreams', () => undefined);
}
