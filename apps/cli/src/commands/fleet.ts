import type { Command } from 'commander';
import { applyFleet, showFleet } from '../fleet/fleet.js';
import { ClientCommand } from '../program/client-command.js';

export function addFleetCommands(program: Command): void {
  const fleet = ClientCommand.under(program, 'fleet', 'Declare the machines of managed pools');
  fleet
    .verb('plan <file>', 'Show what a spec in HCL or JSON would change. Exits with 3 if it is not safe.')
    .examples('fleet plan fleet.hcl # node_pool "blue" { replicas = 3 }')
    .runs((api, _flags, path: string) => applyFleet(api, { dryRun: true }, path));
  fleet
    .verb(
      'apply <file>',
      'Replace the whole spec, and follow the fleet. It is planned first, and asks if it is not safe.',
    )
    .previews()
    .follows()
    .examples('fleet apply fleet.hcl', 'fleet apply --timeout 30m fleet.json')
    .runs(applyFleet);
  fleet
    .verb('status', 'Show the members, and what each waits for')
    .option('--monitor', 'follow it until it matches its spec')
    .timesOut()
    .examples('fleet status')
    .runs(showFleet);
}
