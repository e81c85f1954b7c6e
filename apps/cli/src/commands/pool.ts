import type { Command } from 'commander';
import { drainSeveral } from '../drain/operation.js';
import { rebalancePool } from '../drain/rebalance.js';
import { withDrainFlags, type DrainFlags } from '../drain/spec.js';
import { applyPool, deletePool, listPoolJobs, listPoolNodes, listPools, showPool } from '../pool/pools.js';
import { ClientCommand } from '../program/client-command.js';
import { named } from '../remote/choose.js';

export function addPoolCommands(parent: Command): void {
  const pool = ClientCommand.under(parent, 'pool', 'Manage, drain and rebalance node pools');
  pool.verb('list', 'List the pools').filters().examples('pool list').runs(listPools);
  pool
    .verb('status [pool]', 'Show a pool, and how full its nodes are')
    .alias('info')
    .examples('pool status default')
    .runs(showPool);
  pool.verb('nodes <pool>', "List a pool's nodes").filters().examples('pool nodes default').runs(listPoolNodes);
  pool.verb('jobs <pool>', "List a pool's jobs").filters().examples('pool jobs default').runs(listPoolJobs);
  pool
    .verb('apply <file>', 'Create or replace a pool, from HCL or JSON')
    .examples('pool apply gpu.hcl # node_pool "gpu" { description = "..." }')
    .runs(applyPool);
  pool.verb('delete <pool>', 'Delete a pool that nothing uses').examples('pool delete gpu').runs(deletePool);

  withDrainFlags(
    pool.verb('drain <pool>', "Drain a pool's nodes in turn. It is previewed first, and asks if it is not safe."),
  )
    .examples(
      'pool drain --dry-run blue # exits with 3 if it is not safe',
      'pool drain --max-nodes 2 --deadline 30m blue',
    )
    .runs((api, flags: DrainFlags, name: string) =>
      drainSeveral(api, flags, { NodePool: named(name, 'pool') }, `the pool ${name}`),
    );

  pool
    .verb(
      'rebalance <pool>',
      'Move the copies that are misplaced or badly spread. It is previewed first, and asks if it is not safe.',
    )
    .previews()
    .option('--include-stateful', 'also move groups with a sticky disk or a volume')
    .option('--monitor', "follow the pool's latest rebalance")
    .option('--cancel', 'cancel it')
    .exclusive('cancel', 'monitor', 'dryRun', 'includeStateful')
    .exclusive('monitor', 'dryRun', 'includeStateful', 'detach')
    .follows()
    .examples('pool rebalance --dry-run default', 'pool rebalance default')
    .runs(rebalancePool);
}
