// How a command gets its environment and its directory through the shells that stand before it.
import type { Launch } from '#libs/domain';
import { TOOL_PATH } from '../drivers/tools.js';
import type { ToHost } from './command.js';
import { RUN_ID_VARIABLE } from './tree.js';

/** Names that a shell drops, sets or obeys, and the wrapper's own. */
const NOT_FOR_A_SHELL = /^(?![A-Za-z_]\w*$)|^(IFS|OPTIND|PPID|E?UID|PS[124]|ENV|SHELLOPTS|BASH.*|drover_.*)$/;

/** Programs that run with the agent's rights, each of which ends by running the words that follow it. */
export interface Confinement {
  /** These run before the task counts as started, so that their failure is the driver's. */
  readonly enter: readonly string[];
  /** These give up the host's files and the agent's rights. */
  readonly become: readonly string[];
  /** Given if the task has a root directory of its own. */
  readonly toHost?: ToHost | undefined;
}

export interface HandOver {
  /** For the first program. */
  readonly env: Record<string, string>;
  readonly cwd: string;
  /** All that follows `enter`. */
  readonly words: readonly string[];
}

/**
 * A variable travels as `drover_env_N=NAME=value` if a shell would drop or change it. In a confinement all do, so that
 * a job's LD_PRELOAD or PATH means nothing until the agent's rights are gone.
 */
export function handOver(launch: Launch, runId: string, confinement?: Confinement): HandOver {
  const entries = [...launch.environment].filter(([name]) => name !== RUN_ID_VARIABLE);
  const isCarried = (name: string): boolean => confinement !== undefined || NOT_FOR_A_SHELL.test(name);
  const carried = entries
    .filter(([name]) => isCarried(name))
    .map(([name, value], index) => ({
      key: `drover_env_${index}`,
      text: `${name}=${value}`,
      odd: NOT_FOR_A_SHELL.test(name),
    }));
  const env = Object.fromEntries([
    ...(confinement ? [['PATH', TOOL_PATH]] : entries.filter(([name]) => !isCarried(name))),
    ...carried.map(({ key, text }) => [key, text]),
    [RUN_ID_VARIABLE, runId],
  ]);
  const command = [launch.command, ...launch.args];
  if (!confinement && carried.length === 0) return { env, cwd: launch.workDirectory, words: command };

  const odd = carried.filter((each) => each.odd).map(({ key }) => key);
  const plain = carried.filter((each) => !each.odd).map(({ key }) => key);
  const quoted = (keys: readonly string[]): string => keys.map((key) => `"$${key}"`).join(' ');
  // `env` would take a path with `=` in it for one more variable.
  const shield = launch.command.includes('=') ? '/usr/bin/nice -n 0' : '';
  const script = [
    confinement?.toHost ? 'cd "$1" && unset OLDPWD || exit' : '',
    'shift',
    plain.length > 0 ? `export ${quoted(plain)}; unset ${plain.join(' ')}` : '',
    `exec ${odd.length > 0 ? `/usr/bin/env -u ${odd.join(' -u ')} ${quoted(odd)} ${shield}` : ''} "$@"`,
  ];
  const restore = ['/bin/sh', '-c', `eval "unset drover_restore; $drover_restore"`, 'task', launch.workDirectory];
  return {
    env: { ...env, drover_restore: script.join('\n').trim() },
    cwd: confinement?.toHost ? '/' : launch.workDirectory,
    words: [...(confinement?.become ?? []), ...restore, ...command],
  };
}
