import { expect } from '@jest/globals';
import { until } from '../../support/until.js';
import { Api } from './api.js';
import { Link } from './link.js';
import { Region } from './region.js';

/** One region of several: its log and services, its API, and the link that the others reach it by. */
export class Site {
  readonly link = new Link();
  region!: Region;
  api!: Api;

  constructor(readonly name: string) {}

  /** On a new, empty log, or on a backup. */
  async start(authoritativeRegion: string, others: readonly Site[], backup?: string): Promise<void> {
    const peers = new Map(others.map(({ name, link }) => [name, link.url]));
    this.region = await Region.start(this.name, authoritativeRegion, backup);
    this.api = await Api.start(this.region, { directory: this.region.directory }, { authoritativeRegion, peers });
    this.link.target = this.api.running.port;
  }

  async stop(): Promise<void> {
    this.link.target = 0;
    await this.api.running.stop();
    await this.region.stop();
  }

  async pools(): Promise<string[]> {
    return (await this.api.read('node/pools')).map(({ Name }: { Name: string }) => Name);
  }

  untilPool(name: string, present = true): Promise<boolean> {
    return until(async () => (await this.pools()).includes(name) === present, { what: `${name} in ${this.name}` });
  }

  /** Returns the status that met the condition. */
  untilReplication(condition: (status: Awaited<ReturnType<Api['read']>>) => boolean) {
    return until(async () => {
      const status = await this.api.read('replication');
      if (!condition(status)) throw new Error(JSON.stringify(status));
      return status;
    });
  }
}

/** `us` is the authority and lists only `eu`; both others list every region. */
export interface Sites {
  readonly us: Site;
  readonly eu: Site;
  readonly ap: Site;
}

export function refusal(status: number, cause: RegExp) {
  return { status, text: expect.stringMatching(cause) };
}
