import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '#libs/jobspec';
import { remoteOf } from '../remote/flags.js';
import { RemoteError, type Remote } from '../remote/remote.js';
import type { JobFlags } from './flags.js';

/** Under the idle timeouts of common proxies. */
const BLOCKING_WAIT = '25s';
const RETRY_DELAY_MS = 1000;
/** A deployment outlasts the restart of an API instance, and so should whoever watches it. */
const MAX_RETRIES = 30;

/** The API, in the job's region and namespace. As in Nomad, what the job names wins over the flags. */
export class JobClient {
  readonly namespace: string | undefined;
  private readonly remote: Remote;

  constructor(job: JsonObject, flags: JobFlags) {
    const named = (key: string): string => (typeof job[key] === 'string' ? job[key] : '');
    // "global" is what a job says when it means no region in particular.
    const region = (named('Region') !== 'global' && named('Region')) || flags.region;
    this.remote = remoteOf({ ...flags, region });
    this.namespace = named('Namespace') || flags.namespace || process.env.NOMAD_NAMESPACE || undefined;
  }

  async put<Answer>(path: string, body: unknown): Promise<Answer> {
    return (await this.remote.json('PUT', path, { query: { namespace: this.namespace }, body })) as Answer;
  }

  async get<Answer>(path: string): Promise<Answer> {
    return (await this.remote.json('GET', path, { query: { namespace: this.namespace } })) as Answer;
  }

  /** An object as it is now, and again whenever it may have changed. */
  async *watch<Answer>(path: string): AsyncGenerator<Answer, never> {
    let index: string | undefined;
    for (let failures = 0; ;) {
      try {
        const query = { namespace: this.namespace, index, wait: index && BLOCKING_WAIT };
        const response = await this.remote.send('GET', path, { query });
        const answer = (await response.json()) as Answer;
        const seen = index;
        index = response.headers.get('X-Nomad-Index') ?? undefined;
        failures = 0;
        yield answer;
        if (index === seen) await sleep(RETRY_DELAY_MS); // A server that does not block is not hammered.
      } catch (error) {
        if ((error instanceof RemoteError && error.status < 500) || ++failures > MAX_RETRIES) throw error;
        await sleep(RETRY_DELAY_MS);
      }
    }
  }
}
