import type { Command } from 'commander';
import { drainNodes } from '../drain/node.js';
import { withDrainFlags } from '../drain/spec.js';
import { applyMeta, purgeNode, readMeta, setEligibility } from '../node/settings.js';
import { listNodes, showNode } from '../node/status.js';
import { ClientCommand, repeated } from '../program/client-command.js';
import { addPoolCommands } from './pool.js';

const STARTING_FLAGS = ['enable', 'dryRun', 'deadline', 'force', 'ignoreSystem', 'maxNodes', 'filter'];

export function addNodeCommands(program: Command): void {
  const node = ClientCommand.under(
    program,
    'node',
    'Inspect and drain nodes. Each is named by its name, or the start of its ID.',
  );

  node
    .verb('status [node]', 'List the nodes, or show one')
    .option('--allocs', 'in the list, show how full each is')
    .option('--stats', "for one node, show the machine's own load")
    .filters()
    .examples('node status --allocs', 'node status node-1', `node status --filter 'Meta.rack == "r1"'`)
    .runs(showNode);
  node
    .verb('list', 'List the nodes')
    .option('--allocs', 'show how full each is')
    .filters()
    .examples('node list --allocs')
    .runs(listNodes);

  withDrainFlags(
    node.verb('drain [node...]', "Move a node's work elsewhere. It is previewed first, and asks if it is not safe."),
  )
    .option('--filter <expression>', 'drain the nodes that match')
    .option('--enable', 'accepted as in nomad; a drain begins without it')
    .option('--disable', 'cancel the drain, and make the node eligible')
    .option('--keep-ineligible', 'with --disable, leave it ineligible')
    .option('--monitor', 'follow a drain that has begun')
    .exclusive('disable', ...STARTING_FLAGS, 'monitor')
    .exclusive('monitor', ...STARTING_FLAGS, 'detach', 'message', 'meta')
    .examples(
      'node drain --dry-run node-1 # exits with 3 if it is not safe',
      'node drain -m "kernel upgrade" node-1',
      'node drain --max-nodes 2 node-1 node-2 node-3',
      'node drain --disable node-1 # cancel',
    )
    .runs(drainNodes);

  node
    .verb('eligibility <node>', 'Say whether a node takes new work')
    .option('--enable', 'it does')
    .option('--disable', 'it does not, and keeps what it runs')
    .exclusive('enable', 'disable')
    .examples('node eligibility --enable node-1 # after a drain')
    .runs(setEligibility);
  node.verb('purge <node>', 'Forget a node that is down for good').examples('node purge node-1').runs(purgeNode);

  const meta = node.verb('meta', "Read and change a node's meta");
  meta
    .verb('read [node]', "Show a node's meta")
    .option('--node-id <node>', 'the node, as nomad names it')
    .examples('node meta read node-1')
    .runs(readMeta);
  meta
    .verb('apply [node] [key=value...]', "Change a node's meta")
    .option('--node-id <node>', 'the node, as nomad names it')
    .option('--unset <keys>', 'remove these, with commas between', repeated)
    .examples('node meta apply node-1 rack=r1 --unset gpu')
    .runs(applyMeta);

  addPoolCommands(node);
}
