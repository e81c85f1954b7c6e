/**
 * Why a value or a call is of no use. Its message ends in a task event, and so in the log: it names types, and never
 * quotes a value, which may be a secret.
 */
export class Fault extends Error {}

/** A fault with its place in the template. */
export class TemplateError extends Error {
  constructor(line: number, cause: string) {
    super(`line ${line}: ${cause}`);
  }
}
