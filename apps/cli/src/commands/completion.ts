import { Argument, type Command } from 'commander';
import { SCRIPTS } from '../completion/scripts.js';
import { version } from '../installation.js';
import { ClientCommand } from '../program/client-command.js';
import { print } from '../terminal/output.js';

export function addCompletionCommands(program: Command): void {
  ClientCommand.under(program, 'completion', 'Print the script that completes commands, flags and names in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .examples(
      'completion bash > ~/.local/share/bash-completion/completions/drover',
      'completion zsh > "${fpath[1]}/_drover"',
      'completion fish > ~/.config/fish/completions/drover.fish',
    )
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell] ?? ''));
  ClientCommand.under(program, 'version', 'Print the version').action(() => print(version));
}
