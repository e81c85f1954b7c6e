import { Injectable } from '@nestjs/common';
import { timeOfDayMs } from '#libs/clock';
import {
  liveLockOf,
  variableKey,
  type Items,
  type Variable,
  type VariableCommand,
  type VariableName,
} from '#libs/domain';
import { Writes } from '../access/index.js';
import { badRequest, HttpError, type Call } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { variableNameOf, variableWriteOf, type VariableWrite } from './bodies.js';
import { KeyError, Keyring } from './keyring.js';
import { Rotation } from './rotation.js';
import { blankHeading, variableShape } from './shape.js';

const LOCK_OPERATIONS = ['lock-acquire', 'lock-renew', 'lock-release'] as const;

/** Variables alone answer with more statuses than 200. */
export type Outcome = { readonly status: 200 | 409; readonly body: Wire } | { readonly status: 204 };

/** Turns requests into commands, which hold items only encrypted. */
@Injectable()
export class VariableWrites {
  constructor(
    private readonly writes: Writes,
    private readonly keyring: Keyring,
    private readonly rotation: Rotation,
  ) {}

  async put(call: Call, path: string): Promise<Outcome> {
    this.keyring.requireKey();
    const [operation, ...others] = LOCK_OPERATIONS.filter((each) => call.query.flag(each));
    const expectedIndex = call.query.whole('cas') ?? null;
    if (operation && (others.length > 0 || expectedIndex !== null)) {
      throw badRequest(`${operation} cannot be combined with cas, or with another lock operation`);
    }
    const write = variableWriteOf(call, path);
    if (operation === 'lock-renew' || operation === 'lock-release') return this.changeLock(call, write, operation);

    const { name, items, namesLock } = write;
    const acquires = operation === 'lock-acquire';
    if (items.size === 0 && !acquires) throw badRequest('variable missing required Items object');
    const lock = acquires || namesLock ? write.lock : null;
    const sealed = this.keyring.seal(name, items, await this.rotation.activeKeyId());
    const heldKeyIds = this.keyring.ids;
    const index = await this.send(call, {
      type: 'PutVariable',
      ...name,
      sealed,
      heldKeyIds,
      expectedIndex,
      lock,
      acquires,
    });
    if (index === undefined) return this.conflict(call, name);
    // A later write may already have replaced the row, and this one's sender must not be given that one's index or lock.
    const row = this.current(name) ?? { ...blankHeading(name), createIndex: index };
    const own = { ...row, modifyIndex: index, lock: row.lock?.id === lock?.id ? row.lock : null };
    return { status: 200, body: variableShape(own, items) };
  }

  async remove(call: Call, path: string): Promise<Outcome> {
    this.keyring.requireKey();
    const name = variableNameOf(call, path);
    const expectedIndex = call.query.whole('cas') ?? null;
    const index = await this.send(call, { type: 'DeleteVariable', ...name, expectedIndex });
    return index === undefined ? this.conflict(call, name) : { status: 204 };
  }

  private async changeLock(call: Call, { name, lock, namesLock }: VariableWrite, operation: string): Promise<Outcome> {
    if (!namesLock) throw badRequest(`${operation} needs the ID of the lock, in Lock.ID`);
    const type = operation === 'lock-renew' ? 'RenewVariableLock' : 'ReleaseVariableLock';
    await this.writes.send(call, { type, ...name, lockId: lock.id });
    return { status: 200, body: variableShape(this.current(name) ?? blankHeading(name)) };
  }

  private current(name: VariableName): Variable | undefined {
    return this.writes.state.variables.get(variableKey(name));
  }

  /** The index of its commit, or undefined after a conflict. */
  private async send(call: Call, command: VariableCommand): Promise<number | undefined> {
    try {
      return (await this.writes.send(call, command)).index;
    } catch (error) {
      if (error instanceof HttpError && error.status === 409) return undefined;
      throw error;
    }
  }

  /** Shows the variable as it is now. A locked one stays blank, since its lock's id is what lets one write. */
  private conflict({ acl }: Call, name: VariableName): Outcome {
    const row = this.current(name);
    const mayRead = acl.variable(name.namespace, name.path, 'read');
    const body =
      row && !liveLockOf(row, timeOfDayMs())
        ? variableShape(row, mayRead ? this.itemsOf(row) : undefined)
        : variableShape(blankHeading(name));
    return { status: 409, body };
  }

  private itemsOf(row: Variable): Items | undefined {
    try {
      return this.keyring.open(row);
    } catch (error) {
      if (error instanceof KeyError) return undefined;
      throw error;
    }
  }
}
