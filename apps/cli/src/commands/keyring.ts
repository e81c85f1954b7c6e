import type { Command } from 'commander';
import { z } from 'zod';
import { withFlags } from '../flags/flag.js';
import { addKeyTo } from '../flags/variables-key.js';
import { remoteFlags, remoteOf, type RemoteFlags } from '../remote/flags.js';

const keySchema = z.object({
  KeyID: z.string(),
  State: z.string(),
  Variables: z.number(),
  Needed: z.boolean(),
  MissingFrom: z.array(z.string()),
});
const rotationSchema = z.object({ Key: keySchema, Reencrypted: z.number() });

const COLUMN_WIDTH = 14;

const say = (line: string): void => void process.stdout.write(`${line}\n`);
const sayRow = (...cells: string[]): void =>
  say(
    cells
      .map((cell) => cell.padEnd(COLUMN_WIDTH))
      .join('')
      .trimEnd(),
  );

async function list(flags: RemoteFlags): Promise<void> {
  const keys = z.array(keySchema).parse(await remoteOf(flags).json('GET', 'operator/keyring/keys'));
  sayRow('Key', 'State', 'Variables', 'Needed', 'Missing from');
  for (const { KeyID, State, Variables, Needed, MissingFrom } of keys) {
    sayRow(KeyID, State, String(Variables), Needed ? 'yes' : 'no', MissingFrom.join(', '));
  }
}

async function rotate(flags: RemoteFlags): Promise<void> {
  const { Key, Reencrypted } = rotationSchema.parse(await remoteOf(flags).json('PUT', 'operator/keyring/rotate'));
  say(`Re-encrypted ${Reencrypted} of ${Key.Variables} variables. All now use the key ${Key.KeyID}.`);
  say('The older keys may leave the key file. Backups made before now still need them.');
}

function add(file: string): void {
  addKeyTo(file);
  say(`Added a key to ${file}. Copy the file to every API, and then run \`drover keyring rotate\`.`);
}

export function addKeyringCommands(program: Command): void {
  const keyring = program.command('keyring').description('rotate the key that encrypts variables');
  keyring.command('add').description('append a new key to a key file').argument('<file>', 'the key file').action(add);
  withFlags(keyring.command('list').description('show the keys, and which are still needed'), remoteFlags).action(list);
  withFlags(keyring.command('rotate').description('re-encrypt every variable with the newest key'), remoteFlags).action(
    rotate,
  );
}
