import type { Command } from 'commander';
import { listDeployments, promoteDeployment } from '../deployment/deployments.js';
import { durationMs, integer } from '../flags/values.js';
import {
  dispatchJob,
  evaluateJob,
  forceLaunch,
  restartJob,
  revertJob,
  scaleJob,
  startJob,
  stopJobs,
} from '../job/change.js';
import { findJob, findWholeJob } from '../job/find.js';
import type { FileFlags } from '../job/load.js';
import { inspectJob, listJobAllocs, listJobs, showJob, showVersions } from '../job/status.js';
import { planJob, runJob, validateJob } from '../job/submit.js';
import { ClientCommand, parsed, repeated, wholeFlag } from '../program/client-command.js';
import type { FollowFlags } from '../program/follow.js';

/** `plan` exits with 1 to say that there are changes. */
const PLAN_ERROR_CODE = 255;
/** Well under the calls that an API keeps open. */
const MAX_RESTARTS_AT_ONCE = 64;

function fileVerb(job: ClientCommand, name: string, description: string): ClientCommand {
  return job
    .verb(name, description)
    .argument('<file>', 'a job in HCL or JSON; - reads standard input')
    .option('--var <name=value>', 'set a variable, as NOMAD_VAR_name does; may be repeated', repeated)
    .option('--var-file <file>', 'set variables from a file in HCL or JSON; may be repeated', repeated)
    .option('--hcl2-strict', 'refuse values for variables that the file does not declare', true)
    .option('--no-hcl2-strict', 'ignore them')
    .option('--json', 'accepted as in nomad; a file in JSON is recognised without it');
}

function addFileVerbs(job: ClientCommand): void {
  fileVerb(job, 'run', 'Submit a job, and follow its deployment')
    .option('--output', "print the job in the API's JSON, and do not submit it")
    .option('--check-index <index>', "submit only if this is the job's modify index; 0 if it must be new", wholeFlag)
    .option('--preserve-counts', "keep the groups' present counts")
    .option('--preserve-resources', "keep the tasks' present resources")
    .follows()
    .examples('job run web.nomad.hcl', 'job run --var image=web:2 --timeout 10m web.nomad.hcl')
    .runs(runJob, '--json-output');

  const plan = fileVerb(
    job,
    'plan',
    'Show what running a job would change. Exits with 1 if allocations would, and 255 for an error.',
  );
  plan
    .exitOverride((error) => {
      throw Object.assign(error, { exitCode: error.exitCode && PLAN_ERROR_CODE });
    })
    .examples('job plan web.nomad.hcl')
    .runs(
      (api, flags: FileFlags, path: string) =>
        planJob(api, flags, path).catch((error: Error) => plan.error(`error: ${error.message}`)),
      '--json-output',
    );

  fileVerb(job, 'validate', 'Check a job without running it')
    .examples('job validate web.nomad.hcl')
    .runs(validateJob, '--json-output');
}

function addReadingVerbs(job: ClientCommand): void {
  job
    .verb('status [job]', 'List the jobs, or show one')
    .filters()
    .examples('job status --namespace "*"', 'job status web')
    .runs(showJob);
  job.verb('list', 'List the jobs').filters().examples(`job list --filter 'Type == "batch"'`).runs(listJobs);
  job.verb('allocs <job>', "List a job's allocations").filters().examples('job allocs web').runs(listJobAllocs);
  job
    .verb('deployments <job>', "List a job's deployments")
    .examples('job deployments web')
    .runs(async (anywhere, _flags, text: string) => {
      const found = await findJob(anywhere, text);
      await listDeployments(found.api, {}, found.job.ID);
    });
  job
    .verb('history <job>', "List a job's versions. `drover history` tells all that happened to it.")
    .option('-p, --diff', 'show what each changed')
    .examples('job history -p web')
    .runs(showVersions);
  job
    .verb('inspect <job>', "Print a job in the API's JSON")
    .option('--hcl', 'print the file that it was made from')
    .option('--version <number>', 'an earlier version', wholeFlag)
    .option('--at <moment>', 'as it was at an index, or a time in RFC 3339')
    .exclusive('at', 'hcl', 'version')
    .exclusive('hcl', 'json')
    .examples('job inspect --hcl web', 'job inspect --at 2030-01-02T03:00:00Z web')
    .runs(inspectJob);
}

function addChangingVerbs(job: ClientCommand): void {
  job
    .verb('stop <job...>', 'Stop jobs, and wait until their tasks have exited')
    .option('--purge', 'forget the job too; its history stays')
    .option('--no-shutdown-delay', 'do not wait out shutdown_delay')
    .option('-y, --yes', 'accepted as in nomad; nothing is asked')
    .follows()
    .examples('job stop web')
    .runs(stopJobs);
  job.verb('start <job>', 'Start a stopped job').follows().examples('job start web').runs(startJob);
  job
    .verb('scale <job> [group] [count]', "Change a group's count. A job's only group need not be named.")
    .usage('[options] <job> [group] <count>')
    .option('-m, --message <text>', 'why, for the history')
    .follows()
    .examples('job scale web 5', 'job scale shop cache 2')
    .runs(scaleJob);
  job
    .verb('revert <job> <version>', 'Run an earlier version again, by its number or tag')
    .follows()
    .examples('job revert web 3')
    .runs(revertJob);
  job
    .verb('promote <job>', "Promote a job's canaries")
    .option('--group <name>', 'only those of this group; may be repeated', repeated)
    .follows()
    .examples('job promote web')
    .runs(async (anywhere, flags: FollowFlags, id: string) =>
      promoteDeployment((await findWholeJob(anywhere, id)).api, flags, id),
    );
  job
    .verb(
      'restart <job>',
      "Restart a job's tasks in place, a batch at a time. Each batch gets up to 30 s to pass its checks again.",
    )
    .option('--group <name>', 'only this group; may be repeated', repeated)
    .option('--all-tasks', 'also the tasks that have finished')
    .option('--batch-size <count>', 'allocations at a time', parsed(integer(1, MAX_RESTARTS_AT_ONCE)), 1)
    .option('--batch-wait <duration>', 'the pause between batches', parsed(durationMs('0s', '24h')))
    .option('-y, --yes', 'accepted as in nomad; nothing is asked')
    .examples('job restart --batch-wait 30s web')
    .runs(restartJob, false);
  job
    .verb('eval <job>', 'Have the scheduler look at a job again')
    .option('--force-reschedule', 'replace its failed allocations now')
    .follows()
    .examples('job eval --force-reschedule report')
    .runs(evaluateJob);
  job
    .verb('dispatch <job> [file]', 'Launch a parameterized job. The file is its payload, and - reads standard input.')
    .option('--meta <key=value>', 'may be repeated', repeated)
    .option('--idempotency-token <text>', 'launch only once for this text')
    .follows()
    .examples('job dispatch --meta month=05 report input.csv')
    .runs(dispatchJob);
  job
    .verb('periodic', 'Act on periodic jobs')
    .verb('force <job>', 'Launch a periodic job now')
    .follows()
    .examples('job periodic force backup')
    .runs(forceLaunch);
}

export function addJobCommands(program: Command): void {
  const job = ClientCommand.under(program, 'job', 'Run, inspect and change jobs');
  addFileVerbs(job);
  addReadingVerbs(job);
  addChangingVerbs(job);
}
