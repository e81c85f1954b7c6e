import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Client } from './client.js';
import { preciseMs, type Read, type Write } from './history.js';
import { jobOf } from './jobs.js';

const PACE_MS = 100;
const KEYS = ['namespace/one', 'namespace/two', 'namespace/three', 'job/four'];
/** No answer, no log or database, and an unknown outcome. */
const OUTAGE_STATUSES = [0, 503, 504];

export const TOKEN = /write-\d+/g;

function bodyOf(key: string, token: string): object {
  const [kind, name = ''] = key.split('/');
  if (kind === 'namespace') return { Name: name, Description: token };
  return { Job: { ...jobOf({ id: name, count: 0, config: { command: '/bin/true' } }), Meta: { token } } };
}

/** For each key, one client writes values that are all different and reads each back, and another only reads. */
export class Traffic {
  readonly writes: Write[] = [];
  readonly reads: Read[] = [];
  /** Every request that did not succeed. */
  readonly failures: { status: number; line: string }[] = [];
  private sent = 0;
  private running = false;
  private loops: Promise<void>[] = [];

  constructor(private readonly client: Client) {}

  /** The failures that no outage explains. */
  get surprises(): string[] {
    return this.failures.filter(({ status }) => !OUTAGE_STATUSES.includes(status)).map(({ line }) => line);
  }

  start(): void {
    this.running = true;
    this.loops = KEYS.flatMap((key) => [
      this.repeat(() => this.write(key).then(() => this.read(key))),
      this.repeat(() => this.read(key)),
    ]);
  }

  async stop(): Promise<void> {
    this.running = false;
    await Promise.all(this.loops);
  }

  /** Whether every key has had a write answered that was sent after this time. */
  hasWrittenSince(timeMs: number): boolean {
    return KEYS.every((key) =>
      this.writes.some((each) => each.key === key && each.sentMs > timeMs && each.status === 200),
    );
  }

  private async repeat(step: () => Promise<void>): Promise<void> {
    while (this.running) await step().then(() => sleep(PACE_MS));
  }

  private async write(key: string): Promise<void> {
    const [token, sentMs] = [`write-${++this.sent}`, preciseMs()];
    const answer = await this.client.ask('PUT', key, bodyOf(key, token));
    this.writes.push({ key, token, sentMs, answeredMs: preciseMs(), status: answer.status, index: answer.index });
    if (answer.status !== 200) this.fail(`PUT ${key}`, answer);
  }

  private async read(key: string): Promise<void> {
    const sentMs = preciseMs();
    const answer = await this.client.ask('GET', key);
    if (answer.status !== 200 && answer.status !== 404) return this.fail(`GET ${key}`, answer);
    this.reads.push({ key, sentMs, token: answer.text.match(TOKEN)?.[0] ?? null });
  }

  private fail(request: string, { status, text }: Answer): void {
    this.failures.push({ status, line: `${new Date().toISOString()} ${request} answered ${status}: ${text}` });
  }
}
