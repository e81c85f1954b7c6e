import { z } from 'zod';
import { decode, isBuiltIn, usageOf, type Authorizer, type CommandOf, type Shared } from '#libs/domain';
import type { Writes } from '../access/index.js';
import { found, HttpError, quote, type Call } from '../http/index.js';
import type { Follower } from './follower.js';
import { FORWARD_PATIENCE_MS } from './forwarding.js';
import { reasonOf, type PeerAnswer, type PeerRequest, type Peers } from './peers.js';

/** With `X-Nomad-Index`, a write's place in the authority's feed. */
export const LOG_ID_HEADER = 'x-drover-log-id';
const REPLICATION_TIMEOUT_MS = 15_000;
const USAGE_PATIENCE_MS = 10_000;

const usageAnswer = z.object({ Region: z.string(), Usage: z.string() });

export interface Asker {
  readonly acl: Authorizer;
  /** Their token, for other regions. */
  readonly secret: string | undefined;
}

const NOUNS = { pool: 'node pool', namespace: 'namespace' } as const;

function describe({ kind, name }: Shared): string {
  return `${NOUNS[kind]} ${quote(name)}`;
}

function inUse(shared: Shared, usage: string, region: string): HttpError {
  return new HttpError(409, `${describe(shared)} ${usage} in region "${region}"`);
}

/** Writes of pools and namespaces, which belong to the authoritative region. `follower` is null there. */
export class SharedWrites {
  constructor(
    private readonly writes: Writes,
    private readonly peers: Peers,
    private readonly follower: Follower | null,
  ) {}

  /** Null if it is this region. */
  get authority(): string | null {
    return this.follower ? this.peers.authority : null;
  }

  async apply(call: Call, command: CommandOf<'ApplyPool' | 'ApplyNamespace'>): Promise<void> {
    this.writes.authorize(call, command);
    await (this.follower ? this.relay(call, call.asSent) : this.commit(call, command));
  }

  async remove(call: Call, shared: Shared): Promise<void> {
    const command = await this.deletionOf(shared, { acl: call.acl, secret: call.caller?.secret });
    await (this.follower ? this.relay(call, call.asSent) : this.commit(call, command));
  }

  /** Throws if the thing is in use where this region's writer cannot see it. */
  async deletionOf(shared: Shared, asker: Asker): Promise<CommandOf<'DeletePool' | 'DeleteNamespace'>> {
    const command = { type: shared.kind === 'pool' ? 'DeletePool' : 'DeleteNamespace', name: shared.name } as const;
    this.writes.authorize(asker, command);
    // The writer refuses a built-in one, and with no peers it knows all that there is to know.
    if (this.peers.names.length > 0 && !isBuiltIn(shared)) await this.assertDeletable(shared, asker);
    return command;
  }

  /** In a follower: makes a write at the authority, and resolves once it has come back, so that a read here sees it. */
  async relay(call: Call, request: Omit<PeerRequest, 'patienceMs' | 'signal'>): Promise<PeerAnswer> {
    const { authority, local } = this.peers;
    const signal = call.abandoned();
    const answer = await this.peers.ask(authority, { ...request, patienceMs: FORWARD_PATIENCE_MS, signal });
    if (answer.status >= 400) throw new HttpError(answer.status, answer.text);
    if (!(await this.comesBack(answer, signal))) {
      const late = `has not reached region "${local}" within ${REPLICATION_TIMEOUT_MS / 1000} s`;
      throw new HttpError(504, `The write took effect in region "${authority}", but ${late}; see /v1/replication`);
    }
    call.header('X-Nomad-Index', this.writes.state.position.index);
    return answer;
  }

  /** Waits until the write that the authority answered so has reached this region. False if that takes too long. */
  async comesBack({ status, headers }: PeerAnswer, signal: AbortSignal): Promise<boolean> {
    const [logId, index] = [headers[LOG_ID_HEADER], Number(headers['x-nomad-index'])];
    if (status !== 200 || typeof logId !== 'string' || !Number.isSafeInteger(index)) {
      throw new HttpError(
        502,
        `The answer (${status}) from the address of region "${this.peers.authority}" is not Drover's`,
      );
    }
    return this.follower?.reaches({ logId, index }, REPLICATION_TIMEOUT_MS, signal) ?? true;
  }

  /** A follower checks its own use, since the authority asks only the regions that it lists as peers. */
  private async assertDeletable(shared: Shared, asker: Asker): Promise<void> {
    const { kind, name } = shared;
    const state = await this.writes.latestState();
    if (!this.follower) found((kind === 'pool' ? state.pools : state.namespaces).get(name), NOUNS[kind]);
    const usage = usageOf(state, shared);
    if (usage) throw inUse(shared, usage, this.peers.local);
    if (!this.follower) await this.assertUnusedElsewhere(shared, asker);
  }

  private async commit(
    call: Call,
    command: CommandOf<'ApplyPool' | 'ApplyNamespace' | 'DeletePool' | 'DeleteNamespace'>,
  ): Promise<void> {
    await this.writes.send(call, command);
    call.header(LOG_ID_HEADER, this.writes.state.position.logId ?? '');
  }

  private async assertUnusedElsewhere(shared: Shared, asker: Asker): Promise<void> {
    const answers = await Promise.all(this.peers.names.map((region) => this.objectionOf(region, shared, asker)));
    const objections = answers.filter((objection) => objection !== null);
    if (objections.length === 0) return;
    const status = objections.some((objection) => objection.status === 409) ? 409 : 503;
    throw new HttpError(status, objections.map(({ message }) => message).join('; '));
  }

  private async objectionOf(region: string, shared: Shared, { secret }: Asker): Promise<HttpError | null> {
    const url = `/v1/replication/usage?${new URLSearchParams(shared).toString()}`;
    try {
      const answer = decode(usageAnswer, await this.peers.read(region, { url, patienceMs: USAGE_PATIENCE_MS }, secret));
      if (answer.Region !== region) throw new Error(`region ${quote(answer.Region)} answered in its place`);
      return answer.Usage ? inUse(shared, answer.Usage, region) : null;
    } catch (error) {
      const unknown = `${describe(shared)} is not deleted, since region "${region}" did not say whether it is in use`;
      return new HttpError(503, `${unknown} (${reasonOf(error)})`);
    }
  }
}
