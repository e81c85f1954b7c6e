import { setTimeout as sleep } from 'node:timers/promises';
import { isPassing } from '../remote/remote.js';
import { warn } from '../terminal/output.js';
import { startProgress, type View } from '../terminal/progress.js';
import { duration } from '../terminal/words.js';
import { EXIT } from './exit.js';

const PAUSE_MS = 400;
/** Whoever watches spends at most a fifth of the time reading, however large or slow the answers are. */
const PAUSE_PER_READING = 4;
const MAX_PAUSE_MS = 10_000;
export const RETRY_DELAY_MS = 1000;
/** A drain or a deployment outlasts the restart of an API instance, and so should whoever watches it. */
export const MAX_RETRIES = 60;

export interface FollowFlags {
  readonly detach?: boolean;
  readonly timeout?: number;
}

export interface Sighting<State> {
  readonly state: State;
  readonly view: View;
  readonly ended: boolean;
}

/** Shows progress until it ends, and returns the last state. `goesOn` tells one who leaves early how to come back. */
export async function follow<State>(
  look: () => Promise<Sighting<State>>,
  { timeout }: FollowFlags,
  goesOn: string,
): Promise<State> {
  const progress = startProgress();
  const leave = (code: number, why: string): void => {
    progress.close();
    warn(`${why}${goesOn}`);
    process.exit(code);
  };
  const interrupt = (): void => leave(EXIT.interrupted, '');
  const timer = timeout && setTimeout(() => leave(EXIT.failed, `drover: Waited ${duration(timeout)}. `), timeout);
  process.once('SIGINT', interrupt);
  try {
    for (let failures = 0; ;) {
      const startedMs = performance.now();
      try {
        const { state, view, ended } = await look();
        progress.show(view);
        if (ended) return state;
        failures = 0;
        await sleep(Math.min(Math.max(PAUSE_MS, (performance.now() - startedMs) * PAUSE_PER_READING), MAX_PAUSE_MS));
      } catch (error) {
        if (!isPassing(error) || ++failures > MAX_RETRIES) throw error;
        progress.stall(`Trying again: ${error.message}`);
        await sleep(RETRY_DELAY_MS);
      }
    }
  } finally {
    clearTimeout(timer);
    process.off('SIGINT', interrupt);
    progress.close();
  }
}
