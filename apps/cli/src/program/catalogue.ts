import type { Command } from 'commander';

interface Entry {
  /** The commands that it adds. */
  readonly names: readonly string[];
  readonly load: () => Promise<(program: Command) => void>;
}

const entry = (names: string, load: Entry['load']): Entry => ({ names: names.split(' '), load });

/** Every command, under its heading in the help. Only the one that is asked for is loaded. */
export const CATALOGUE: Readonly<Record<string, readonly Entry[]>> = {
  'Work:': [
    entry('job', async () => (await import('../commands/job.js')).addJobCommands),
    entry('alloc', async () => (await import('../commands/alloc.js')).addAllocCommands),
    entry('deployment', async () => (await import('../commands/deployment.js')).addDeploymentCommands),
    entry('service', async () => (await import('../commands/cluster.js')).addServiceLookups),
    entry('var', async () => (await import('../commands/var.js')).addVarCommands),
  ],
  'Machines:': [
    entry('node', async () => (await import('../commands/node.js')).addNodeCommands),
    entry('pool', async () => (await import('../commands/pool.js')).addPoolCommands),
    entry('drain', async () => (await import('../commands/drain.js')).addDrainCommands),
    entry('fleet', async () => (await import('../commands/fleet.js')).addFleetCommands),
  ],
  'What happened:': [
    entry('history why events', async () => (await import('../commands/history.js')).addHistoryCommands),
    entry('eval', async () => (await import('../commands/cluster.js')).addEvalCommands),
  ],
  'Administration:': [
    entry('namespace', async () => (await import('../commands/cluster.js')).addNamespaceCommands),
    entry('acl', async () => (await import('../commands/acl.js')).addAclCommands),
    entry('keyring', async () => (await import('../commands/keyring.js')).addKeyringCommands),
    entry('schema server system operator', async () => (await import('../commands/cluster.js')).addOperatorCommands),
    entry('import', async () => (await import('../commands/import.js')).addImportCommand),
    entry('backup restore verify', async () => (await import('../commands/backup.js')).addBackupCommands),
  ],
  'Running Drover:': [
    entry('dev', async () => (await import('../commands/dev.js')).addDevCommand),
    entry(
      'api reconciler drainer provisioner',
      async () => (await import('../commands/services.js')).addServiceCommands,
    ),
    entry('agent', async () => (await import('../commands/agent.js')).addAgentCommand),
  ],
  'This program:': [
    entry('completion version', async () => (await import('../commands/completion.js')).addCompletionCommands),
  ],
};

/** Nomad's short forms, and the noun that each leaves out. */
export const SHORTCUTS: ReadonlyMap<string, string> = new Map([
  ...['run', 'plan', 'validate', 'status', 'stop', 'inspect'].map((verb) => [verb, 'job'] as const),
  ...['logs', 'exec', 'fs'].map((verb) => [verb, 'alloc'] as const),
]);
