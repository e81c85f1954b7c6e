import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_NEEDS, MAX_RENDERED_LENGTH, needKey, type ClusterNeed, type Finding, type Need } from '#libs/domain';
import { codeOf, messageOf } from '#libs/errors';
import { isShortage } from '../disk/held-directory.js';
import { readInside, resolveInside } from '../disk/inside.js';
import type { TemplateHost } from './host.js';

/** After the API has refused a lookup, as when it is busy. */
const ASK_AGAIN_MS = 2000;

/** What one task's templates have read. One long poll keeps the cluster's part current; through an outage it stands. */
export class Findings {
  readonly byNeed = new Map<string, Finding>();
  private asked = '';
  private polling: AbortController | undefined;

  constructor(
    private readonly host: TemplateHost,
    private readonly onChange: () => void,
  ) {}

  /** Forgets all else. */
  follow(needs: readonly Need[]): void {
    const wanted = new Map(needs.map((need) => [needKey(need), need]));
    for (const key of this.byNeed.keys()) if (!wanted.has(key)) this.byNeed.delete(key);
    const remote = [...wanted.values()].filter((need): need is ClusterNeed => need.kind !== 'file');
    if (remote.length > MAX_NEEDS) throw new Error(`the task's templates make more than ${MAX_NEEDS} lookups`);
    const asked = JSON.stringify(remote.map(needKey).sort());
    if (asked === this.asked) return;
    this.asked = asked;
    this.polling?.abort();
    this.polling = new AbortController();
    if (remote.length > 0) void this.poll(remote, this.polling.signal);
  }

  async readFiles(needs: readonly Need[]): Promise<void> {
    for (const need of needs) if (need.kind === 'file') this.byNeed.set(needKey(need), await this.readFile(need.name));
  }

  stop(): void {
    this.polling?.abort();
  }

  private async readFile(path: string): Promise<Finding> {
    const { directory, task } = this.host;
    try {
      const bytes = await readInside(directory, resolveInside(directory, task.Name, path), MAX_RENDERED_LENGTH);
      return { kind: 'text', text: bytes.toString() };
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return { kind: 'absent' };
      return { kind: isShortage(error) ? 'unavailable' : 'forbidden', reason: messageOf(error) };
    }
  }

  private async poll(needs: ClusterNeed[], signal: AbortSignal): Promise<void> {
    const { host } = this;
    for (let known: string | null = null; !signal.aborted;) {
      const reply = await host.ask({ method: 'lookup', task: host.task.Name, needs, known }, signal);
      if (signal.aborted) return;
      if (reply.kind !== 'found') {
        host.logger.warn({ task: host.task.Name, reply }, "The API refused a template's lookup; asking again");
        await sleep(ASK_AGAIN_MS, undefined, { signal }).catch(() => undefined);
        continue;
      }
      known = reply.digest;
      for (const [at, need] of needs.entries()) {
        const finding = reply.findings[at];
        if (finding) this.byNeed.set(needKey(need), finding);
      }
      this.onChange();
    }
  }
}
