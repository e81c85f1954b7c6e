import type { ApiOptions } from '#apps/api';
import { until } from '../../support/until.js';
import { Api, type Answer } from '../testing/api.js';
import type { Region } from '../testing/region.js';

export const ROOT = '2b778dd9-f5f1-6f29-b4b4-9a5fa948757a';
export const DENIED = { status: 403, text: 'Permission denied' };

/** A client that presents one token. */
export class Holder {
  constructor(
    readonly api: Api,
    readonly secret: string,
    readonly accessor = '',
  ) {}

  at(api: Api): Holder {
    return new Holder(api, this.secret, this.accessor);
  }

  send(method: string, route: string, body?: unknown): Promise<Answer> {
    return this.api.send(method, route, body, { headers: { 'X-Nomad-Token': this.secret } });
  }

  get(route: string): Promise<Answer> {
    return this.send('GET', route);
  }

  async ok(method: string, route: string, body?: unknown): Promise<Answer['json']> {
    const { status, text, json } = await this.send(method, route, body);
    if (status !== 200) throw new Error(`${method} ${route} answered ${status}: ${text}`);
    return json;
  }

  read(route: string): Promise<Answer['json']> {
    return this.ok('GET', route);
  }

  /** One field of each item of a list. */
  async list(route: string, field = 'ID'): Promise<unknown[]> {
    return (await this.read(route)).map((item: Record<string, unknown>) => item[field]);
  }

  untilBlocked(): Promise<boolean> {
    return until(async () => (await this.read('agent/self')).stats.projection.blocked_reads === '1');
  }

  /** Open, and unread. */
  stream(query: string): Promise<Response> {
    return fetch(`http://127.0.0.1:${this.api.running.port}/v1/event/stream?${query}`, {
      headers: { 'X-Nomad-Token': this.secret },
    });
  }

  /** Makes a policy, and a token of the same name that has it. */
  async grant(name: string, Rules: string, token: object = {}): Promise<Holder> {
    await this.ok('PUT', `acl/policy/${name}`, { Rules });
    const made = await this.ok('PUT', 'acl/token', { Name: name, Type: 'client', Policies: [name], ...token });
    return new Holder(this.api, made.SecretID, made.AccessorID);
  }
}

/** A bootstrapped region with a node, and the jobs `web` in `team` and `vault` in `secret`. */
export interface Guarded {
  region: Region;
  api: Api;
  root: Holder;
  /** May read and write the namespace `team`, and read nodes and pools. */
  member: Holder;
  nodeId: string;
  /** Of the job in `secret`. */
  hidden: { allocId: string; evalId: string; deploymentId: string };
}

export function startApiOn(region: Region, options: Partial<ApiOptions>, directory = region.directory): Promise<Api> {
  return Api.start(region, { directory }, options);
}
