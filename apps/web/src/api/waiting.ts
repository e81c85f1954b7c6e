import { useSyncExternalStore } from 'react';

const REST_PER_WORK = 3;
const MAX_REST_MS = 5000;

/** The slower a read was, the longer until it is repeated, so that an open tab adds little to a busy API. */
export function restAfter(workMs: number, leastMs: number): number {
  return Math.max(leastMs, Math.min(workMs * REST_PER_WORK, MAX_REST_MS));
}

/** Ends early when the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

function subscribe(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** A browser opens six connections to a host for all its tabs, so a tab that is hidden must hold none. */
export function useIsVisible(): boolean {
  return useSyncExternalStore(subscribe, () => !document.hidden);
}
