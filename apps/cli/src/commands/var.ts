import type { Command } from 'commander';
import { ClientCommand, wholeFlag } from '../program/client-command.js';
import { listVariables, purgeVariable, putVariable, showVariable } from '../variables/variables.js';

export function addVarCommands(program: Command): void {
  const variable = ClientCommand.under(program, 'var', 'Keep secrets and settings for tasks');
  variable
    .verb('list [variable]', 'List the variables whose paths start so')
    .filters()
    .examples('var list nomad/jobs')
    .runs(listVariables);
  variable
    .verb('get <variable>', 'Show a variable')
    .option('--item <key>', 'print only this value, exactly')
    .exclusive('item', 'json')
    .examples('var get nomad/jobs/web', 'var get --item db_password nomad/jobs/web')
    .runs(showVariable);
  variable
    .verb(
      'put <variable...>',
      'Write a variable. A value @FILE is read from that file, and - from standard input; \\@ and \\- stand for themselves.',
    )
    .usage('[options] [path] [@file] [key=value...]')
    .option('--merge', 'keep the items that it has')
    .option('--force', 'replace it if it exists')
    .option('--check-index <index>', 'replace it only if this is its index', wholeFlag)
    .exclusive('force', 'merge', 'checkIndex')
    .examples(
      'var put nomad/jobs/web user=web key=@key.pem',
      'var put --merge nomad/jobs/web password=- # from standard input',
      'var put @web.hcl # path = "...", and items { ... }',
    )
    .runs(putVariable);
  variable
    .verb('purge <variable>', 'Delete a variable')
    .option('--check-index <index>', 'only if this is its index', wholeFlag)
    .examples('var purge nomad/jobs/web')
    .runs(purgeVariable);
}
