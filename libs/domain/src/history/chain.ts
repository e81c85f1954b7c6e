import type { Entry } from './entries.js';
import type { Subject } from './subjects.js';

/** Some thirty failures and reschedules in one slot. Each link costs a look-up. */
export const MAX_CHAIN_ENTRIES = 100;

/** An entry, and where it stands in the log. */
export interface Dated extends Entry {
  readonly index: number;
  /** Its place among its commit's entries. */
  readonly ordinal: number;
  readonly timeMs: number;
  readonly actor: string;
  readonly cause: string;
}

/** Each look-up answers with those entries of one commit that decide the subject, in order. */
export interface Decisions {
  /** From the last such commit at or before `index`. */
  latest(subject: Subject, index: number): Promise<Dated[]>;
  first(subject: Subject): Promise<Dated[]>;
}

export interface Chain {
  /** Newest first. */
  readonly entries: readonly Dated[];
  /** Older causes were left out. */
  readonly truncated: boolean;
}

/** A cause may follow its effect within their commit: a node's purge comes after the losses that it brings. */
async function lastWord(decisions: Decisions, subject: Subject, effect: Dated): Promise<Dated | undefined> {
  const words = await decisions.latest(subject, effect.index);
  if (!effect.decides?.includes(subject)) return words.at(-1);
  const earlier = words.findLast(({ ordinal }) => ordinal < effect.ordinal);
  return earlier ?? (await decisions.latest(subject, effect.index - 1)).at(-1);
}

async function causesOf(decisions: Decisions, effect: Dated): Promise<Dated[]> {
  const causes: (Dated | undefined)[] = [];
  for (const subject of effect.because ?? []) causes.push(await lastWord(decisions, subject, effect));
  if (effect.origin !== undefined) causes.push((await decisions.first(effect.origin))[0]);
  return causes.filter((cause) => cause !== undefined);
}

/** The last word on a subject, and all that led to it. */
export async function chainOf(decisions: Decisions, subject: Subject): Promise<Chain> {
  const waiting = (await decisions.latest(subject, Number.MAX_SAFE_INTEGER)).slice(-1);
  const entries: Dated[] = [];
  while (entries.length < MAX_CHAIN_ENTRIES) {
    const entry = waiting.sort((a, b) => b.index - a.index).shift();
    if (!entry) break;
    entries.push(entry);
    for (const cause of await causesOf(decisions, entry)) {
      const isIt = ({ index, ordinal }: Dated): boolean => index === cause.index && ordinal === cause.ordinal;
      if (!entries.some(isIt) && !waiting.some(isIt)) waiting.push(cause);
    }
  }
  return { entries, truncated: waiting.length > 0 };
}
