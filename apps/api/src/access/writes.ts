import { randomUUID } from 'node:crypto';
import { mayCommand, signedBy, type Answer, type Command, type Inputs, type State } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { accepted, denied, type Call } from '../http/index.js';

/** An accepted command's answer, and the index of its commit. */
export type Written = Answer & { readonly index: number };

/** Turns requests into commands, and gives previews the state that a command would meet. */
export class Writes {
  constructor(private readonly log: RegionLog) {}

  get region(): string {
    return this.log.region;
  }

  /** The replica, which holds every write that this API has answered. */
  get state(): State {
    return this.log.state;
  }

  /** Throws unless the caller may send it. */
  authorize({ acl }: Pick<Call, 'acl'>, command: Command): void {
    if (!mayCommand(acl, this.state, command)) throw denied();
  }

  /** Throws a refusal as its HTTP error. */
  async send(call: Call, command: Command): Promise<Written> {
    this.authorize(call, command);
    const commandId = randomUUID();
    call.header('X-Drover-Command-Id', commandId);
    const signed = signedBy(call.caller?.token?.accessorId, command);
    const { index, result } = await this.log.send(signed, call.actor, undefined, commandId);
    call.header('X-Nomad-Index', Math.max(index, 1));
    return { ...accepted(result), index };
  }

  /** The replica, once it holds every write that any API has answered. */
  async latestState(): Promise<State> {
    await this.log.caughtUp();
    return this.state;
  }

  /** Runs `work` on the latest state. */
  async inspect<Value>(call: Call, work: (state: State, inputs: Inputs) => Value): Promise<Value> {
    const { index } = (await this.latestState()).position;
    call.header('X-Nomad-Index', Math.max(index, 1));
    return work(this.state, { nowMs: this.log.nowMs(), newId: randomUUID });
  }
}
