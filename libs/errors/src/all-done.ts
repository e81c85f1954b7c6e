/** Throws the first failure, but only once all have ended, so that one does not cut the others short. */
export async function allDone(work: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
