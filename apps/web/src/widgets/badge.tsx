import type { ReactNode } from 'react';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';

const WORDS: Readonly<Record<Exclude<Tone, 'idle'>, string>> = {
  good: 'running ready healthy successful active alive converged stable success',
  busy: 'pending starting initializing creating joining deploying canary converging',
  warn: 'draining blocked paused disconnected unknown stopping retiring releasing behind',
  bad: 'failed lost down unhealthy unreachable failure outage',
};

export function toneOf(status: string): Tone {
  return (['good', 'busy', 'warn', 'bad'] as const).find((tone) => WORDS[tone].split(' ').includes(status)) ?? 'idle';
}

/** A status is always a word, and its colour only repeats that. */
export function Badge({ children, tone = toneOf(children) }: { children: string; tone?: Tone }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}
