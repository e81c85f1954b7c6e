import { subscribe } from 'node:diagnostics_channel';
import { until } from '../../support/until.js';
import type { Answer } from './api.js';

let routed = 0;
subscribe('tracing:fastify.request.handler:start', () => (routed += 1));

/** Repeats a read until it is answered without reaching its handler. */
export function unrouted(read: () => Promise<Answer>): Promise<Answer> {
  return until(
    async () => {
      const before = routed;
      const answer = await read();
      if (before === 0 && routed === 0) throw new Error('No handler has been seen to run');
      return routed === before && answer;
    },
    { pollMs: 1 },
  );
}
