import type { Command } from 'commander';
import { restartAlloc, signalAlloc, stopAlloc } from '../alloc/change.js';
import { execInAlloc } from '../alloc/exec.js';
import { printFile, printLogs } from '../alloc/files.js';
import { listAllocs, showAlloc, showChecks } from '../alloc/status.js';
import { ClientCommand, wholeFlag } from '../program/client-command.js';

const OR_JOB = "A job's name stands for one of its allocations.";

function choosing(command: ClientCommand): ClientCommand {
  return command
    .option('--job', "the name is a job's, or the start of one")
    .option('--group <name>', "choose among this group's allocations");
}

function reading(command: ClientCommand): ClientCommand {
  return choosing(command)
    .option('-f, --follow', 'go on as it grows')
    .option('--tail', 'only the last 10 lines')
    .option('-n, --lines <count>', 'only this many of the last lines', wholeFlag)
    .option('-c, --bytes <count>', 'only this many of the last bytes', wholeFlag)
    .option('--raw', 'let colours and other escapes reach the terminal')
    .exclusive('lines', 'bytes');
}

export function addAllocCommands(program: Command): void {
  const alloc = ClientCommand.under(
    program,
    'alloc',
    "Look into allocations. Each is named by the start of its ID, or as 'web.web[0]'.",
  );
  alloc
    .verb('list', 'List the allocations that have not ended')
    .option('--all', 'and those that have')
    .filters()
    .examples('alloc list --namespace "*"')
    .runs(listAllocs);
  choosing(alloc.verb('status [alloc]', `Show an allocation, its checks and its tasks' events. ${OR_JOB}`))
    .option('--stats', 'and what its tasks use now')
    .examples('alloc status 5f3a')
    .runs(showAlloc);
  choosing(alloc.verb('checks <alloc>', `Show an allocation's checks. ${OR_JOB}`))
    .examples('alloc checks 5f3a')
    .runs(showChecks);
  reading(alloc.verb('logs <alloc> [task]', `Print a task's output and errors, each to its own stream. ${OR_JOB}`))
    .option('--task <name>', 'the task, if there are several')
    .option('--stdout', 'only its output')
    .option('--stderr', 'only its errors, on standard output')
    .examples('alloc logs -f web', 'alloc logs --stderr -n 50 5f3a server')
    .runs(printLogs, false);
  reading(alloc.verb('fs <alloc> [path]', `List a directory of an allocation, or print a file. ${OR_JOB}`))
    .option('--stat', 'describe the path itself')
    .examples('alloc fs 5f3a alloc/logs', 'alloc fs web server/local/app.conf')
    .runs(printFile);
  choosing(
    alloc.verb(
      'exec <alloc> <command...>',
      `Run a command in a task, and exit with its code. ${OR_JOB} On a terminal, Enter ~ . leaves.`,
    ),
  )
    .passesOnAfter(1)
    .option('--task <name>', 'the task, if there are several')
    .option('-i, --stdin', 'pass standard input on (the default)')
    .option('--no-stdin', 'do not')
    .option('-t, --tty', 'give the command a terminal (the default on one)')
    .option('--no-tty', 'do not')
    .examples('alloc exec web sh', 'alloc exec --task server 5f3a ls -l local')
    .runs(execInAlloc, false);
  alloc
    .verb('restart <alloc> [task]', "Restart an allocation's tasks in place")
    .option('--task <name>', 'only this one')
    .option('--all-tasks', 'also those that have finished')
    .examples('alloc restart 5f3a')
    .runs(restartAlloc);
  alloc
    .verb('signal <alloc> [task]', "Signal an allocation's tasks")
    .option('-s, --signal <name>', 'the signal', 'SIGKILL')
    .option('--task <name>', 'only this one')
    .examples('alloc signal -s SIGHUP 5f3a')
    .runs(signalAlloc);
  alloc
    .verb('stop <alloc>', 'Stop an allocation, so that it is replaced')
    .option('--no-shutdown-delay', 'do not wait out shutdown_delay')
    .follows()
    .examples('alloc stop 5f3a')
    .runs(stopAlloc);
}
