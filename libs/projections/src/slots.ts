/** Lets a fixed number of tasks run at once, and the rest in order of arrival. Its callers bound the queue. */
export class Slots {
  private readonly queue = new Set<() => void>();

  constructor(private free: number) {}

  async run<Value>(task: () => Promise<Value>): Promise<Value> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.queue.add(resolve));
    try {
      return await task();
    } finally {
      const [next] = this.queue;
      if (next) this.queue.delete(next);
      else this.free++;
      next?.();
    }
  }
}
