import { Injectable } from '@nestjs/common';
import { variableKey, type Variable } from '#libs/domain';
import { messageOf } from '#libs/errors';
import { Writes } from '../access/index.js';
import { badRequest, HttpError, type Call } from '../http/index.js';
import { KeyHolders } from './key-holders.js';
import { Keyring } from './keyring.js';

/** At most 3 MB of commands in flight, so that a rotation crowds out no other write. */
const RESEALS_AT_ONCE = 32;
/** A pass misses only what was written under the old key meanwhile, which ends within a second or two. */
const MAX_PASSES = 5;

/** Nomad's fields first, so that its CLI lists them. */
export interface KeyStatus {
  readonly KeyID: string;
  readonly Algorithm: 'aes256-gcm';
  readonly State: 'active' | 'inactive' | 'prepublished' | 'missing';
  /** How many are encrypted with it. */
  readonly Variables: number;
  readonly Needed: boolean;
  /** The running APIs that do not hold it. */
  readonly MissingFrom: readonly string[];
}

/** Chooses the key for new writes, and moves old ones to it. */
@Injectable()
export class Rotation {
  constructor(
    private readonly writes: Writes,
    private readonly keyring: Keyring,
    private readonly holders: KeyHolders,
  ) {}

  /** The newest key that is in use already, or that every running API holds. */
  async activeKeyId(): Promise<string> {
    this.keyring.requireKey();
    const [oldest = '', ...newer] = this.keyring.ids;
    const isInUse = (id: string): boolean => this.variables().some(({ sealed }) => sealed.keyId === id);
    for (const id of newer.reverse()) {
      if (isInUse(id) || ((await this.holders.settled()) && this.holders.lacking(id).length === 0)) return id;
    }
    return oldest;
  }

  /** Oldest first, after any that variables need and this API lacks. */
  async keys(): Promise<KeyStatus[]> {
    this.refresh();
    await this.writes.latestState();
    const active = await this.activeKeyId();
    const held = this.keyring.ids;
    const counts = new Map<string, number>();
    for (const { sealed } of this.variables()) counts.set(sealed.keyId, (counts.get(sealed.keyId) ?? 0) + 1);
    const stateOf = (id: string): KeyStatus['State'] => {
      if (!held.includes(id)) return 'missing';
      if (id === active) return 'active';
      return held.indexOf(id) < held.indexOf(active) ? 'inactive' : 'prepublished';
    };
    return [...[...counts.keys()].filter((id) => !held.includes(id)), ...held].map((id) => ({
      KeyID: id,
      Algorithm: 'aes256-gcm',
      State: stateOf(id),
      Variables: counts.get(id) ?? 0,
      Needed: counts.has(id) || stateOf(id) !== 'inactive',
      MissingFrom: this.holders.lacking(id),
    }));
  }

  /** Encrypts every variable with the newest key. It may be cut short, and run again. */
  async rotate(call: Call): Promise<{ Key: KeyStatus | undefined; Reencrypted: number }> {
    const newest = await this.newestEverywhere();
    const done = new Set<string>();
    for (let pass = 0; pass <= MAX_PASSES; pass++) {
      await this.writes.latestState();
      const stale = this.variables().filter(({ sealed }) => sealed.keyId !== newest);
      if (stale.length === 0) return { Key: (await this.keys()).at(-1), Reencrypted: done.size };
      for (let at = 0; at < stale.length; at += RESEALS_AT_ONCE) {
        await Promise.all(stale.slice(at, at + RESEALS_AT_ONCE).map((row) => this.reseal(call, row, newest)));
      }
      for (const row of stale) done.add(variableKey(row));
    }
    throw new HttpError(
      409,
      'Variables keep being written with another key. Does every API list the keys in the same order?',
    );
  }

  private async newestEverywhere(): Promise<string> {
    this.refresh();
    this.keyring.requireKey();
    const newest = this.keyring.ids.slice(1).at(-1);
    if (!newest) throw badRequest('This API has only one key. Add the next with `drover keyring add`, on every API.');
    if (!(await this.holders.settled())) throw new HttpError(503, 'Cannot tell which keys the other APIs hold');
    const lacking = await this.holders.stillLacking(newest);
    if (lacking.length === 0) return newest;
    throw new HttpError(
      409,
      `The key ${newest} has not reached the API on ${lacking.join(', ')}. Give it the key first.`,
    );
  }

  private async reseal(call: Call, row: Variable, keyId: string): Promise<void> {
    const { namespace, path, modifyIndex: expectedIndex } = row;
    const sealed = this.keyring.seal(row, this.keyring.open(row), keyId);
    await this.writes.send(call, { type: 'ResealVariable', namespace, path, sealed, expectedIndex });
  }

  private refresh(): void {
    try {
      this.keyring.refresh();
    } catch (error) {
      throw new HttpError(500, messageOf(error));
    }
  }

  private variables(): readonly Variable[] {
    return this.writes.state.variables.all();
  }
}
