// The steps from the agent's rights to a task's, as words of one command line. Each step runs the words after it.
import type { Account } from '../accounts.js';
import { SURVIVED_SIGNALS } from '../../process/scripts.js';
import { toolPath } from '../tools.js';

export interface Mount {
  readonly type: string;
  readonly options: string;
  readonly source: string;
  readonly target: string;
}

const shell = (script: string, ...args: string[]): string[] => ['/bin/sh', '-c', script, 'drover', ...args];

export function joinCgroups(directories: readonly string[]): string[] {
  const script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"';
  return directories.length === 0 ? [] : shell(script, ...directories, '--');
}

export function enterNamespaces(pid: number, kinds: readonly string[]): string[] {
  return [toolPath('nsenter'), '--target', String(pid), ...kinds.map((kind) => `--${kind}`), '--'];
}

/**
 * Stays as the parent of what follows. As the first process of a pid namespace it reaps orphans, and spares the command
 * that place, where signals without a handler are ignored. It also keeps namespaces that the task cannot change.
 */
export const stayAsParent = (): string[] => shell(`trap : ${SURVIVED_SIGNALS}; "$@"; exit`);

export const newPidNamespace = (): string[] => [toolPath('unshare'), '--pid', '--', ...stayAsParent()];

export const newIpcNamespace = (): string[] => [toolPath('unshare'), '--ipc', '--'];

/** No mount made in it reaches the host, and all go with its last process. */
export function newMountNamespace(mounts: readonly Mount[]): string[] {
  const script =
    'while [ "$1" != -- ]; do mount -n -t "$1" -o "$2" -- "$3" "$4" || exit; shift 4; done; shift; exec "$@"';
  const words = mounts.flatMap(({ type, options, source, target }) => [type, options, source, target]);
  return [toolPath('unshare'), '--mount', '--propagation', 'slave', '--', ...shell(script, ...words, '--')];
}

/** Fills an empty /dev with the harmless devices. */
export function makeDevices(dev: string): string[] {
  const script = `set -e; cd "$1"; shift
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty .
mkdir -m 1777 shm pts
mount -n -t devpts -o newinstance,ptmxmode=0666,mode=0620 devpts pts
ln -s /proc/self/fd pts/ptmx .; ln -s fd/0 stdin; ln -s fd/1 stdout; ln -s fd/2 stderr
cd /; exec "$@"`;
  return shell(script, dev);
}

/** Unlike `chroot`, it leaves no way back to the host's files. */
export function changeRoot(root: string): string[] {
  const pivot = `${toolPath('pivot_root')} . . && ${toolPath('umount')} -n -c -l .`;
  return shell(`cd "$1" && shift && ${pivot} && cd / && exec "$@"`, root);
}

/** With `capabilities`, it holds those and can never gain others. */
export function becomeUser({ name, uid, gid }: Account, capabilities?: readonly string[]): string[] {
  const identity = [`--reuid=${uid}`, `--regid=${gid}`, name === undefined ? '--clear-groups' : '--init-groups'];
  const held = ['-all', ...(capabilities ?? []).map((each) => `+${each}`)].join(',');
  const limits = ['--no-new-privs', `--bounding-set=${held}`, `--inh-caps=${held}`, `--ambient-caps=${held}`];
  return [toolPath('setpriv'), ...identity, ...(capabilities ? limits : []), '--'];
}
