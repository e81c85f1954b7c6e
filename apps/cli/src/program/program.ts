import type { Command } from 'commander';
import { applyVariables, hideSecrets } from '../flags/flag.js';
import { version } from '../installation.js';
import { escaped } from '../terminal/text.js';
import { CATALOGUE, SHORTCUTS } from './catalogue.js';
import { NomadStyleCommand } from './nomad-style-command.js';

const GUIDE = `
Reaching a cluster, by a flag after the command, or else a variable:
  --address     DROVER_ADDR, NOMAD_ADDR            http://127.0.0.1:4646
  --token       DROVER_TOKEN, NOMAD_TOKEN
  --namespace   DROVER_NAMESPACE, NOMAD_NAMESPACE  default; * lists all
  --region      DROVER_REGION, NOMAD_REGION
  --ca-cert, --client-cert, --client-key, --tls-server-name, --tls-skip-verify
                NOMAD_CACERT, NOMAD_CLIENT_CERT and so on, or DROVER_ for NOMAD_

Exit codes: 0 done, 1 failed, 2 an allocation found no node, 3 not safe.
Flags of client commands also take one dash. --no-color is NO_COLOR=1.
Without their noun: ${[...SHORTCUTS.keys()].join(', ')}.

Examples:
  drover dev --example                 # a cluster on this machine
  drover job run web.nomad.hcl
  drover logs -f web
  drover node drain --dry-run node-1
  drover history node-1`;

export function withNoun(args: readonly string[]): string[] {
  const noun = SHORTCUTS.get(args[0] ?? '');
  return noun ? [noun, ...args] : [...args];
}

/** With only the command of that name, or all of them if there is none. */
export async function createProgram(name = ''): Promise<Command> {
  const program = new NomadStyleCommand('drover')
    .description('An event-sourced workload orchestrator that runs Nomad jobs.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(escaped(text.replace(/^error:/, 'drover:'), '\n')) })
    .configureHelp({
      subcommandDescription: (command) =>
        (command.summary() || command.description()).replace(/^./, (first) => first.toUpperCase()),
      subcommandTerm: (command) =>
        command.parent?.parent
          ? [command.name(), command.usage().replace(/ ?\[(options|command)]/g, '')].join('')
          : command.name(),
    })
    .addHelpText('after', GUIDE)
    .hook('preAction', (_program, command) => {
      hideSecrets(command);
      applyVariables(command, process.env);
    });
  const isKnown = Object.values(CATALOGUE).some((entries) => entries.some(({ names }) => names.includes(name)));
  for (const [heading, entries] of Object.entries(CATALOGUE)) {
    const wanted = entries.filter(({ names }) => !isKnown || names.includes(name));
    for (const { load } of wanted) (await load())(program.commandsGroup(heading));
  }
  // A client command reads all the words after it, since some are its own `--version` or another program's flags.
  program.enablePositionalOptions(program.commands.some((command) => command instanceof NomadStyleCommand));
  return program.helpCommand('help [command]', 'Show the help of a command');
}
