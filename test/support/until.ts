import { setTimeout as sleep } from 'node:timers/promises';

/** Generous, for a loaded machine, and under Jest's own limit, so that a failure says what was awaited. */
const TIMEOUT_MS = 150_000;
const POLL_MS = 100;

type Falsy = false | null | undefined | 0 | '';

/**
 * Polls until `condition` returns something truthy, and returns that.
 * A throw counts as "not yet", so a condition may read from a service that is restarting.
 */
export async function until<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  { what = condition.toString(), timeoutMs = TIMEOUT_MS, pollMs = POLL_MS } = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let last = '';
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      last = `\nThe last try threw: ${String(error)}`;
    }
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for: ${what}${last}`);
    await sleep(pollMs);
  }
}
