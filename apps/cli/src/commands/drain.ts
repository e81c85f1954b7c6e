import type { Command } from 'commander';
import { cancelOperation, listOperations, showOperation } from '../drain/operation.js';
import { ClientCommand } from '../program/client-command.js';

export function addDrainCommands(program: Command): void {
  const drain = ClientCommand.under(
    program,
    'drain',
    'Follow and cancel drains of several nodes. `node drain` and `pool drain` begin them.',
  );
  drain.verb('list', 'List them, newest first').examples('drain list').runs(listOperations);
  drain
    .verb('status <drain>', 'Show what a drain waits for')
    .option('--monitor', 'follow it to its end')
    .timesOut()
    .examples('drain status --monitor 9b1c')
    .runs(showOperation);
  drain
    .verb('cancel <drain>', 'Cancel a drain. Work that has not been stopped stays.')
    .option('--keep-ineligible', 'leave the nodes ineligible')
    .examples('drain cancel 9b1c')
    .runs(cancelOperation);
}
