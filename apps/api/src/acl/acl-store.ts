import { Inject, Injectable } from '@nestjs/common';
import { refuseBootstrap, type AclCommand, type CommandOf, type State } from '#libs/domain';
import { Reads, Writes, type Json } from '../access/index.js';
import { accepted, badRequest, HttpError, type Call } from '../http/index.js';
import { OPTIONS, type ApiOptions } from '../options.js';
import { Federation, FORWARD_PATIENCE_MS, LOG_ID_HEADER, SharedWrites } from '../regions/index.js';
import { aclsAreOn } from './callers.js';

/** Reads and writes policies, roles and tokens. They are served from the replica, and are in no table. */
@Injectable()
export class AclStore {
  constructor(
    @Inject(OPTIONS) private readonly options: ApiOptions,
    private readonly reads: Reads,
    private readonly writes: Writes,
    private readonly sharedWrites: SharedWrites,
    private readonly federation: Federation,
  ) {}

  get isOn(): boolean {
    return aclsAreOn(this.options);
  }

  get isFollower(): boolean {
    return this.sharedWrites.authority !== null;
  }

  /** The guard has brought it up to date. */
  get state(): State {
    return this.writes.state;
  }

  assertOn(): void {
    if (!this.isOn) throw badRequest('ACL support disabled');
  }

  read(call: Call, work: (state: State) => unknown): Promise<Json> {
    this.assertOn();
    return this.reads.live(call, work);
  }

  /** For what belongs to the authority. There, `here` makes the write and its answer. */
  async shared(call: Call, here: () => Promise<string | undefined>): Promise<string | undefined> {
    this.assertOn();
    if (!this.isFollower) return here();
    const { text } = await this.sharedWrites.relay(call, call.asSent);
    if (text) call.header('Content-Type', 'application/json');
    return text || undefined;
  }

  /** For a write whose answer holds a secret, which a slow replication must not lose. */
  async relayForSecret(call: Call): Promise<string> {
    const { peers } = this.federation;
    const signal = call.abandoned();
    const answer = await peers.ask(peers.authority, { ...call.asSent, patienceMs: FORWARD_PATIENCE_MS, signal });
    if (answer.status >= 400) throw new HttpError(answer.status, answer.text);
    if (peers.token()) await this.sharedWrites.comesBack(answer, signal);
    call.header('X-Nomad-Index', Math.max(this.state.position.index, 1));
    call.header('Content-Type', 'application/json');
    return answer.text;
  }

  /** Anyone may ask, so a refusal that can be foreseen is not given a commit. */
  async bootstrap(call: Call, command: CommandOf<'BootstrapAcl'>): Promise<void> {
    accepted(refuseBootstrap(await this.writes.latestState(), command) ?? { ok: true });
    await this.send(call, command);
  }

  async send(call: Call, command: AclCommand): Promise<undefined> {
    await this.writes.send(call, command);
    call.header(LOG_ID_HEADER, this.state.position.logId ?? '');
  }
}
