import { refuseCall, type Outcome } from '#libs/client';
import { changeMeta, effectiveMeta, type MetaChanges } from '#libs/domain';

/** The meta that the agent was started with, and what users have changed since. */
export class NodeMeta {
  private changing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly fixed: Readonly<Record<string, string>>,
    private dynamic: MetaChanges,
    private readonly save: (dynamic: MetaChanges) => Promise<void>,
  ) {}

  get effective(): Record<string, string> {
    return effectiveMeta(this.fixed, this.dynamic);
  }

  /** One change at a time, and each takes effect only once it is on disk. */
  change(changes: MetaChanges): Promise<Outcome> {
    const changed = this.changing.then(async (): Promise<Outcome> => {
      if (Object.keys(changes).length > 0) {
        const result = changeMeta(this.fixed, this.dynamic, changes);
        if (!result.ok) return refuseCall('invalid', result.message);
        await this.save(result.dynamic);
        this.dynamic = result.dynamic;
      }
      return { kind: 'meta', fixed: this.fixed, dynamic: this.dynamic };
    });
    this.changing = changed.catch(() => undefined);
    return changed;
  }
}
