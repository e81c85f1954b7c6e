import { describe } from '@jest/globals';
import { commandsContract } from './commands-contract.js';
import { replicaContract } from './replica-contract.js';
import { snapshotsContract } from './snapshots-contract.js';
import { topicsContract, type NewLog } from './topics-contract.js';
import { transportContract } from './transport-contract.js';

/** What every adapter of the log must do. */
export function logContract(newLog: NewLog): void {
  describe('topics', () => topicsContract(newLog));
  describe('the replica', () => replicaContract(newLog));
  describe('commands', () => commandsContract(newLog));
  describe('snapshots', () => snapshotsContract(newLog));
  describe('the Nest transport', () => transportContract(newLog));
}
