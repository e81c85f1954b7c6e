import type { Command } from 'commander';
import { addKeyTo } from '../flags/variables-key.js';
import { ClientCommand } from '../program/client-command.js';
import type { Api } from '../remote/api.js';
import { table } from '../terminal/layout.js';
import { print, show } from '../terminal/output.js';

interface Key {
  readonly KeyID: string;
  readonly State: string;
  readonly Variables: number;
  readonly Needed: boolean;
  readonly MissingFrom: readonly string[];
}

async function list(api: Api): Promise<void> {
  await show(await api.list<Key>('operator/keyring/keys'), (keys) =>
    table(keys, {
      Key: ({ KeyID }) => KeyID,
      State: ({ State }) => State,
      Variables: ({ Variables }) => Variables,
      Needed: ({ Needed }) => (Needed ? 'yes' : 'no'),
      'Missing from':
        keys.some(({ MissingFrom }) => MissingFrom.length > 0) && (({ MissingFrom }) => MissingFrom.join(', ')),
    }),
  );
}

async function rotate(api: Api): Promise<void> {
  await show(await api.put<{ Key: Key; Reencrypted: number }>('operator/keyring/rotate'), ({ Key, Reencrypted }) => [
    `Re-encrypted ${Reencrypted} of ${Key.Variables} variables. All now use the key ${Key.KeyID}.`,
    'The older keys may leave the key file. Backups made before now still need them.',
  ]);
}

function add(file: string): void {
  addKeyTo(file);
  print(`Added a key to ${file}. Copy the file to every API, and then run \`drover keyring rotate\`.`);
}

export function addKeyringCommands(program: Command): void {
  const keyring = ClientCommand.under(program, 'keyring', 'Rotate the key that encrypts variables');
  keyring.verb('add <file>', 'Append a new key to a key file').examples('keyring add variables.key').action(add);
  keyring.verb('list', 'Show the keys, and which are still needed').examples('keyring list').runs(list);
  keyring.verb('rotate', 'Re-encrypt every variable with the newest key').examples('keyring rotate').runs(rotate);
}
