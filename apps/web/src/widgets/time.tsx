import { useSyncExternalStore, type ReactNode } from 'react';
import { dateAndTime, duration, msOf } from './format';

const listeners = new Set<() => void>();
setInterval(() => listeners.forEach((listener) => listener()), 1000);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function relative(ms: number): string {
  const pastMs = Date.now() - ms;
  if (Math.abs(pastMs) < 5000) return 'just now';
  return pastMs > 0 ? `${duration(pastMs)} ago` : `in ${duration(-pastMs)}`;
}

/** How long ago or how soon, with the time itself as its tooltip. */
export function Time({ at }: { at: string | number }): ReactNode {
  const ms = msOf(at);
  const text = useSyncExternalStore(subscribe, () => relative(ms));
  return (
    <time dateTime={new Date(ms).toISOString()} title={dateAndTime(ms)}>
      {text}
    </time>
  );
}
