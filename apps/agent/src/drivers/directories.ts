// An allocation's directories, made fit for a task that is not the agent's user.
import { chmod } from 'node:fs/promises';
import { posix } from 'node:path';
import { isIsolated, fillerOf, type DriverContext, type GroupSpec, type MountSpec } from '#libs/domain';
import { HeldDirectory, type Owner } from '../disk/held-directory.js';
import type { HostVolume } from '../options.js';

/** Anyone may add to it, and only an entry's owner may replace that. */
const SHARED = 0o1777;

/** The pumps of a process write with the agent's rights and follow links, so no isolated task may write beside them. */
export const mayWriteLogs = ({ Tasks }: GroupSpec): boolean => Tasks.every((task) => task.Driver === 'docker');

async function change(parent: string, name: string, work: (held: HeldDirectory) => Promise<void>): Promise<void> {
  const held = await HeldDirectory.open(parent);
  // A task may have put something else in its place, which is its own affair.
  const child = await held.use(() => held.enter(name).catch(() => undefined));
  await child?.use(work);
}

/** Without an `owner`, as for a container, the task's own directories are open to any user that gets into them. */
export async function openDirectories({ directory, group, task }: DriverContext, owner?: Owner): Promise<void> {
  const [shared, own] = [`${directory}/alloc`, `${directory}/${task.Name}`];
  const setMode = (mode: number) => (held: HeldDirectory) => held.handle.chmod(mode);
  // An isolated task gets in by a mount, so the host's other users can be kept out.
  if (group.Tasks.every((each) => isIsolated(each) || each.User === '')) await chmod(directory, 0o700);
  await chmod(shared, SHARED);
  for (const name of ['data', 'tmp']) await change(shared, name, setMode(0o777));
  await change(shared, 'logs', setMode(mayWriteLogs(group) ? SHARED : 0o755));

  await change(directory, task.Name, async ({ handle }) => {
    if (owner) await handle.chown(-1, owner.gid);
    await handle.chmod(owner ? 0o1770 : 0o700);
  });
  for (const name of ['local', 'secrets', 'tmp']) {
    await change(own, name, owner ? ({ handle }) => handle.chown(owner.uid, owner.gid) : setMode(0o777));
  }
}

export interface VolumeMount extends Pick<MountSpec, 'PropagationMode' | 'SELinuxLabel'> {
  readonly source: string;
  /** Absolute, as the task sees it. */
  readonly target: string;
  readonly readOnly: boolean;
}

export function volumeMountsOf(context: DriverContext, offered: readonly HostVolume[] = []): VolumeMount[] {
  const { group, task, assignment } = context;
  if (task.VolumeMounts.length === 0) return [];
  const fill = fillerOf(context);
  return task.VolumeMounts.map(({ Volume, Destination, ReadOnly, PropagationMode, SELinuxLabel }) => {
    const volume = group.Volumes[Volume];
    const name = volume?.PerAlloc ? `${volume.Source}[${assignment.slot}]` : volume?.Source;
    const host = offered.find((each) => each.name === name);
    if (!host) throw new Error(`this node has no host volume ${JSON.stringify(name)}; offer it with --host-volume`);
    const target = posix.resolve('/', fill(Destination));
    const readOnly = ReadOnly || host.readOnly || volume?.ReadOnly || volume?.AccessMode === 'single-node-reader-only';
    return { source: host.path, target, readOnly, PropagationMode, SELinuxLabel };
  });
}
