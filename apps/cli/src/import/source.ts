import { z } from 'zod';
import type { ImportList } from '#libs/domain';
import { RemoteError, type Remote } from '../remote/remote.js';

/** Nomad answers such a page in milliseconds. */
const PAGE_SIZE = 500;
/** Well under the 100 connections that Nomad allows one client. */
const PARALLEL_READS = 8;
const READ_PATIENCE_MS = 60_000;

const stubSchema = z.looseObject({ ID: z.string().default(''), Namespace: z.string().optional() });
type Stub = z.infer<typeof stubSchema>;

interface Route {
  readonly list: string;
  /** Where the whole object is, if the list holds only stubs. */
  readonly one?: string;
  readonly namespaced?: boolean;
}

const ROUTES: Readonly<Record<ImportList, Route>> = {
  NodePools: { list: 'node/pools' },
  Namespaces: { list: 'namespaces' },
  Jobs: { list: 'jobs', one: 'job', namespaced: true },
  Nodes: { list: 'nodes', one: 'node' },
  Allocations: { list: 'allocations', one: 'allocation', namespaced: true },
};

/** Pools came in 1.6, and before that the path read as a node's. Namespaces were for Enterprise before 1.0. */
function lacksFeature(list: ImportList, { status, message }: RemoteError): boolean {
  if (list === 'NodePools') return status === 404 || (status !== 403 && /uuid|lookup failed/i.test(message));
  return list === 'Namespaces' && (status === 404 || status === 501);
}

/** A live Nomad of any release, which is only ever read. */
export class Source {
  private hasNamespaces = true;

  constructor(private readonly nomad: Remote) {}

  /** Every entry of a list, in every namespace. Ask for `Namespaces` before what is in them. */
  async stubs(list: ImportList): Promise<Stub[]> {
    try {
      return await this.pages(ROUTES[list]);
    } catch (error) {
      if (!(error instanceof RemoteError && lacksFeature(list, error))) throw this.explained(ROUTES[list].list, error);
      if (list === 'Namespaces') this.hasNamespaces = false;
      return [];
    }
  }

  /** The whole objects, less those that Nomad has collected since it listed them. */
  async *objects(list: ImportList, stubs: readonly Stub[]): AsyncIterable<object> {
    const { one } = ROUTES[list];
    if (one === undefined) return yield* stubs.map(({ ID: _, ...object }) => object);
    for (let at = 0; at < stubs.length; at += PARALLEL_READS) {
      const read = await Promise.all(stubs.slice(at, at + PARALLEL_READS).map((stub) => this.whole(one, stub)));
      yield* read.filter((object) => object !== null);
    }
  }

  private async pages({ list, namespaced }: Route): Promise<Stub[]> {
    const namespace = namespaced && this.hasNamespaces ? '*' : undefined;
    const stubs: Stub[] = [];
    const seenTokens = new Set<string>();
    let token: string | undefined;
    do {
      const query = { namespace, per_page: PAGE_SIZE, next_token: token, task_states: false };
      const response = await this.nomad.send('GET', list, { query, signal: AbortSignal.timeout(READ_PATIENCE_MS) });
      const page = z
        .array(stubSchema)
        .nullable()
        .safeParse(await response.json().catch(() => undefined));
      if (!page.success)
        throw new Error(`${this.nomad.address} did not answer /v1/${list} with a list. Is that Nomad?`);
      // Only what finds the whole object is kept, since a large cluster lists many.
      for (const stub of page.data ?? [])
        stubs.push(stub.ID === '' ? stub : { ID: stub.ID, Namespace: stub.Namespace });
      token = response.headers.get('x-nomad-nexttoken') || undefined;
      if (token !== undefined && seenTokens.has(token))
        throw new Error(`The pages of /v1/${list} go round in a circle.`);
      seenTokens.add(token ?? '');
    } while (token !== undefined);
    return stubs;
  }

  private async whole(route: string, { ID, Namespace }: Stub): Promise<object | null> {
    const path = `${route}/${encodeURIComponent(ID)}`;
    try {
      const signal = AbortSignal.timeout(READ_PATIENCE_MS);
      const object = await this.nomad.json('GET', path, { query: { namespace: Namespace }, signal });
      return typeof object === 'object' ? object : null;
    } catch (error) {
      if (error instanceof RemoteError && error.status === 404) return null;
      throw this.explained(path, error);
    }
  }

  private explained(path: string, error: unknown): unknown {
    if (!(error instanceof RemoteError)) return error;
    const advice = error.status === 403 ? ' Give --from-token a token that may read it.' : '';
    return new Error(`${this.nomad.address} answered ${error.status} to /v1/${path}: ${error.message}.${advice}`);
  }
}
