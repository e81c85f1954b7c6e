import type { Command } from 'commander';
import { integer } from '../flags/values.js';
import { printEvents } from '../history/events.js';
import { showHistory, showWhy } from '../history/history.js';
import { ClientCommand, parsed, repeated, wholeFlag } from '../program/client-command.js';

const USUAL_ENTRIES = 50;
/** One more is asked for, and a page holds 10,000. */
const MAX_ENTRIES = 9_999;

export function addHistoryCommands(program: Command): void {
  ClientCommand.under(
    program,
    'history <kind> [name]',
    'Tell what happened to a job, node, pool or allocation, and who asked. It may be long gone.',
  )
    .usage('[options] [job|node|pool|alloc] <name>')
    .option('-n, --limit <count>', 'how many of the last entries', parsed(integer(1, MAX_ENTRIES)), USUAL_ENTRIES)
    .option('--filter <expression>', 'only the entries that match')
    .examples('history web', 'history node node-1', `history pool default --filter 'Type == "DrainSet"'`)
    .runs(showHistory);

  ClientCommand.under(
    program,
    'why <alloc>',
    "Trace an allocation's fate back to the request that began it. For a job, it first says why copies are not placed.",
  )
    .examples('why 5f3a', 'why web')
    .runs(showWhy);

  ClientCommand.under(
    program,
    'events',
    'Print the events of the last 100 commits, or follow new ones. With --json, each is a line.',
  )
    .option('-f, --follow', 'print new ones as they happen, with no gap after an outage')
    .option('--index <index>', 'start at this commit', wholeFlag)
    .option(
      '--topic <topic[:key]>',
      'Job, Allocation, Deployment, Evaluation, Node, NodePool or Service; may be repeated',
      repeated,
    )
    .examples('events --follow', 'events --topic Allocation:web --index 1 --json')
    .runs(printEvents);
}
