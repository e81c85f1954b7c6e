/** Shorter work delays nothing that matters. */
const NOTICEABLE_MS = 20;
/** Time for every agent to be heard, and for its reports to go round the log. */
const MAX_REST_MS = 2000;

// There is one event loop, however many APIs a process runs.
let freeAtMs = 0;

/** Keeps the loop free of costly work for as long as such work has just held it. */
export function restAfter(busyMs: number): void {
  if (busyMs >= NOTICEABLE_MS) freeAtMs = Math.max(freeAtMs, performance.now() + Math.min(busyMs, MAX_REST_MS));
}

export function restLeftMs(): number {
  return Math.max(0, Math.ceil(freeAtMs - performance.now()));
}

/** For work that may hold the loop, and comes too late in its request to be admitted as costly. */
export async function paced<Value>(work: () => Value): Promise<Value> {
  while (restLeftMs() > 0) await new Promise((resolve) => setTimeout(resolve, restLeftMs()));
  const startMs = performance.now();
  try {
    return work();
  } finally {
    restAfter(performance.now() - startMs);
  }
}
