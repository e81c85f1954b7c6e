/** Shorter work delays nothing that matters. */
const NOTICEABLE_MS = 20;
/** Time for every agent to be heard, and for its reports to go round the log. */
const MAX_REST_MS = 2000;
/** Connections in this many turns of the loop in a row mean that more are waiting. */
const QUEUED_ACCEPTS = 3;
/** Past it the kernel drops new connections, an agent's too, and their retries back off for minutes. Linux's usual cap. */
export const ACCEPT_BACKLOG = 4096;

// There is one event loop, however many APIs a process runs.
let freeAtMs = 0;
let acceptsInRow = 0;
let acceptingSinceMs = 0;

/** Node accepts one connection in a turn of the loop, so costly work lets those that wait in first: an agent may be one. */
export function noteAccept(): void {
  if (acceptsInRow === 0) acceptingSinceMs = performance.now();
  const mine = ++acceptsInRow;
  setImmediate(() =>
    setImmediate(() => {
      if (acceptsInRow === mine) acceptsInRow = 0;
    }),
  );
}

/** Keeps the loop free of costly work for as long as such work has just held it. */
export function restAfter(busyMs: number): void {
  if (busyMs >= NOTICEABLE_MS) freeAtMs = Math.max(freeAtMs, performance.now() + Math.min(busyMs, MAX_REST_MS));
}

export function restLeftMs(): number {
  const nowMs = performance.now();
  // Bounded, or a flood that never ends would shut costly work out.
  const isAccepting = acceptsInRow >= QUEUED_ACCEPTS && nowMs < Math.max(freeAtMs, acceptingSinceMs) + MAX_REST_MS;
  return Math.max(Number(isAccepting), Math.ceil(freeAtMs - nowMs));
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
