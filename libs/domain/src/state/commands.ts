import { aclCommands } from '../acl/model.js';
import { allocationCommands } from '../allocation/commands.js';
import { deploymentCommands } from '../deployment/commands.js';
import { drainCommands } from '../drain/commands.js';
import { fleetCommands } from '../fleet/commands.js';
import { formatCommands } from '../format/model.js';
import { gcCommands } from '../gc/model.js';
import { importCommands } from '../import/model.js';
import { inboxCommands } from '../inbox/model.js';
import { jobCommands } from '../job/commands.js';
import { launchCommands } from '../launch/model.js';
import { namespaceCommands } from '../namespace/model.js';
import { nodeCommands } from '../node/commands.js';
import { poolCommands } from '../pool/model.js';
import { rebalanceCommands } from '../rebalance/model.js';
import { regionCommands } from '../region/model.js';
import { schedulerCommands } from '../scheduler/model.js';
import { family, type ValueOf } from '../schema/versioned.js';
import { variableCommands } from '../variable/model.js';

const kinds = [
  ...aclCommands,
  ...allocationCommands,
  ...deploymentCommands,
  ...drainCommands,
  ...fleetCommands,
  ...formatCommands,
  ...gcCommands,
  ...importCommands,
  ...inboxCommands,
  ...jobCommands,
  ...launchCommands,
  ...namespaceCommands,
  ...nodeCommands,
  ...poolCommands,
  ...rebalanceCommands,
  ...regionCommands,
  ...schedulerCommands,
  ...variableCommands,
];

export const commands = family('command', kinds);
export type Command = ValueOf<typeof kinds>;
export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;
