import { Command, CommanderError } from 'commander';
import { addAgentCommand } from './commands/agent.js';
import { addBackupCommands } from './commands/backup.js';
import { addDevCommand } from './commands/dev.js';
import { addImportCommand } from './commands/import.js';
import { addJobCommands } from './commands/job.js';
import { addKeyringCommands } from './commands/keyring.js';
import { addServiceCommands } from './commands/services.js';
import { applyVariables, hideSecrets } from './flags/flag.js';
import { version } from './installation.js';
import { messageOf, reportToDev } from './service/lifetime.js';

function createProgram(): Command {
  const program = new Command('drover')
    .description('An event-sourced workload orchestrator that runs Nomad jobs.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'drover:')) })
    .hook('preAction', (_program, command) => {
      hideSecrets(command);
      applyVariables(command, process.env);
    });
  addDevCommand(program);
  addServiceCommands(program);
  addAgentCommand(program);
  addJobCommands(program);
  addImportCommand(program);
  addBackupCommands(program);
  addKeyringCommands(program);
  return program;
}

/** Runs the `drover` command to its end and returns the exit code. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0); // A command that has more to say than success sets it.
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode; // Commander has printed it.
    const message = messageOf(error);
    await new Promise((written) => process.stderr.write(`drover: ${message}\n`, written));
    await reportToDev({ type: 'failed', message });
    return 1;
  }
}
