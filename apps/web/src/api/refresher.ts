import type { Query, QueryClient } from '@tanstack/react-query';
import { pause, restAfter } from './waiting';

const MIN_REST_MS = 250;
/** Past this many, it is cheaper to read everything again. */
const MAX_SUBJECTS = 50_000;

/** Reads again what events have touched, one round at a time. */
export class Refresher {
  private touched = new Set<string>();
  private isAtWork = false;

  constructor(private readonly client: QueryClient) {}

  touch(subjects: readonly string[]): void {
    if (this.touched.size <= MAX_SUBJECTS) for (const subject of subjects) this.touched.add(subject);
    if (!this.isAtWork) void this.work();
  }

  private async work(): Promise<void> {
    this.isAtWork = true;
    while (this.touched.size > 0) {
      const touched = this.touched;
      this.touched = new Set();
      const predicate = ({ meta }: Query): boolean =>
        Array.isArray(meta?.on) && meta.on.some((subject) => touched.size > MAX_SUBJECTS || touched.has(subject));
      const startMs = performance.now();
      // A read that is under way may have begun before the event, so it is let finish, and then repeated.
      await this.client.refetchQueries({ predicate, fetchStatus: 'fetching' }, { cancelRefetch: false });
      await this.client.invalidateQueries({ predicate });
      await pause(restAfter(performance.now() - startMs, MIN_REST_MS));
    }
    this.isAtWork = false;
  }
}
