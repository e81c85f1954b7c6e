import type { FastifyReply, FastifyRequest, HookHandlerDoneFunction } from 'fastify';

/** Throws to refuse a request, and returns a promise only if it has something to wait for. */
export type Step = (request: FastifyRequest, reply: FastifyReply) => Promise<void> | void;

/** For what every request passes. An async hook, or a Nest guard, would cost each of them several promises. */
export function hook(
  step: Step,
): (request: FastifyRequest, reply: FastifyReply, done: HookHandlerDoneFunction) => void {
  return (request, reply, done) => {
    const waiting = step(request, reply);
    if (waiting) waiting.then(() => done(), done);
    else done();
  };
}
