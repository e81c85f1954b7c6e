import { InvalidArgumentError, type Command } from 'commander';
import { Flag, withFlags } from '../flags/flag.js';
import type { JobFlags, RunFlags } from '../job/flags.js';
import { NomadStyleCommand } from '../job/nomad-style-command.js';
import { remoteFlags } from '../remote/flags.js';

/** `plan` exits with 1 to say that there are changes. */
const PLAN_ERROR_CODE = 255;

const collect = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

function index(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function addFileCommand(job: Command, name: string, description: string): Command {
  const command = new NomadStyleCommand(name)
    .copyInheritedSettings(job)
    .description(description)
    .argument('<file>', 'a job in HCL or JSON; - reads standard input')
    .option('--var <name=value>', 'set a variable; may be repeated', collect)
    .option('--var-file <path>', 'set variables from a file in HCL or JSON; may be repeated', collect)
    .option('--hcl2-strict', 'refuse values for variables that the file does not declare', true)
    .option('--no-hcl2-strict', 'ignore them')
    .option('--json', 'accepted as in nomad; JSON is recognised without it')
    .option('--no-color', 'accepted as in nomad; the output has no colour')
    .option('--verbose', 'show IDs in full')
    .addHelpText('after', '\nFlags also take one dash, as in nomad. NOMAD_VAR_name sets a variable too.');
  job.addCommand(command);
  const namespace = new Flag('--namespace <name>', 'for a job that names none; else NOMAD_NAMESPACE', (text) => text);
  return withFlags(command, [namespace, ...remoteFlags]);
}

// Each action loads its own code, so that no other command waits for the parser.
export function addJobCommands(program: Command): void {
  const job = program.command('job').description('Run, plan or validate a job file.');

  addFileCommand(job, 'run', 'Submit a job, and follow its evaluation and deployment.')
    .option('--output', "print the job in the API's JSON, and do not submit it")
    .option('--detach', 'return once the job is submitted')
    .option('--check-index <index>', "submit only if this is the job's modify index; 0 if it must be new", index)
    .option('--preserve-counts', "keep the groups' present counts")
    .option('--preserve-resources', "keep the tasks' present resources")
    .action(async (path: string, flags: RunFlags) => {
      const { runJob } = await import('../job/run.js');
      process.exitCode = await runJob(path, flags);
    });

  addFileCommand(job, 'plan', 'Show what running a job would change. Exits with 1 if allocations would.')
    .exitOverride((error) => {
      throw Object.assign(error, { exitCode: error.exitCode && PLAN_ERROR_CODE });
    })
    .action(async (path: string, flags: JobFlags, command: Command) => {
      const { planJob } = await import('../job/plan.js');
      process.exitCode = await planJob(path, flags).catch((error: Error) => command.error(`error: ${error.message}`));
    });

  addFileCommand(job, 'validate', 'Check a job without running it.').action(async (path: string, flags: JobFlags) => {
    const { validateJob } = await import('../job/validate.js');
    await validateJob(path, flags);
  });
}
