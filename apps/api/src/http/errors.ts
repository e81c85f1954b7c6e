import type { Refusal } from '#libs/domain';

export { quote } from '#libs/domain';

/** Thrown by any handler; answered as plain text, which the `nomad` CLI prints. */
export class HttpError extends Error {
  override readonly name = 'HttpError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const STATUS_OF_REFUSAL: Readonly<Record<Refusal['code'], number>> = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  internal: 500,
};

export function badRequest(message: string): HttpError {
  return new HttpError(400, message);
}

/** `what` is Nomad's word, since clients match the text: `job`, `alloc`, `eval`, `node pool`... */
export function notFound(what: string): HttpError {
  return new HttpError(404, `${what} not found`);
}

export function unsupported(what: string): HttpError {
  return badRequest(`Drover does not support ${what} yet`);
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw notFound(what);
  return value;
}

/** Throws a refusal of the domain as the matching status. */
export function accepted<Outcome extends { ok: true }>(outcome: Outcome | Refusal): Outcome {
  if (!outcome.ok) throw new HttpError(STATUS_OF_REFUSAL[outcome.code], outcome.message);
  return outcome;
}
