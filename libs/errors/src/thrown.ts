/** Not `instanceof`, which an error from another realm fails. */
export function asError(thrown: unknown): Error {
  return typeof thrown === 'object' && thrown !== null && 'message' in thrown
    ? (thrown as Error)
    : new Error(String(thrown));
}

export function messageOf(thrown: unknown): string {
  // Node reports a host with several addresses as an aggregate without a message.
  if (thrown instanceof AggregateError && !thrown.message) return thrown.errors.map(messageOf).join('; ');
  return asError(thrown).message;
}

/** A system error's code, such as `ENOENT`. Empty if it has none. */
export function codeOf(thrown: unknown): string {
  return (thrown as NodeJS.ErrnoException | undefined)?.code ?? '';
}

/** For `catch`: turns "no such file" into null. */
export function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}
