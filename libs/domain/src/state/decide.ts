import { aclDeciders } from '../acl/decide.js';
import { allocationDeciders } from '../allocation/decide.js';
import { deploymentDeciders } from '../deployment/decide.js';
import { drainDeciders } from '../drain/decide.js';
import { fleetDeciders } from '../fleet/decide.js';
import { formatDeciders } from '../format/decide.js';
import { gcDeciders } from '../gc/decide.js';
import { importDeciders } from '../import/decide.js';
import { inboxDeciders } from '../inbox/decide.js';
import { jobDeciders } from '../job/decide.js';
import { launchDeciders } from '../launch/decide.js';
import { namespaceDeciders } from '../namespace/decide.js';
import { nodeDeciders } from '../node/decide.js';
import { poolDeciders } from '../pool/decide.js';
import { rebalanceDeciders } from '../rebalance/decide.js';
import { regionDeciders } from '../region/decide.js';
import { schedulerDeciders } from '../scheduler/decide.js';
import type { Current } from '../schema/decode.js';
import { variableDeciders } from '../variable/decide.js';
import type { Command, CommandOf } from './commands.js';
import { drafted, type Decision, type Draft, type Inputs } from './draft.js';
import type { Result } from './result.js';
import type { State } from './state.js';

type CommandType = Command['type'];
type DeciderTable<Types extends CommandType> = {
  readonly [Type in Types]: (draft: Draft, command: CommandOf<Type>) => Result;
};
/** The events that each of a feature's commands causes, or why it is refused. */
export type Deciders<Commands extends Command> = DeciderTable<Commands['type']>;

const deciders: DeciderTable<CommandType> = {
  ...aclDeciders,
  ...allocationDeciders,
  ...deploymentDeciders,
  ...drainDeciders,
  ...fleetDeciders,
  ...formatDeciders,
  ...gcDeciders,
  ...importDeciders,
  ...inboxDeciders,
  ...jobDeciders,
  ...launchDeciders,
  ...namespaceDeciders,
  ...nodeDeciders,
  ...poolDeciders,
  ...rebalanceDeciders,
  ...regionDeciders,
  ...schedulerDeciders,
  ...variableDeciders,
};

function dispatch<Type extends CommandType>(draft: Draft, command: CommandOf<Type> & { type: Type }): Result {
  return deciders[command.type as Type](draft, command);
}

export function decide(state: State, command: Current<Command>, inputs: Inputs): Decision {
  return drafted(state, inputs, (draft) => dispatch(draft, command));
}
