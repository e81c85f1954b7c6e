// The root directory of an `exec` task: its own directory, with the host's programs mounted into it.
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { lstat, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { atPlace } from '../../disk/inside.js';
import type { ToHost } from '../../process/command.js';
import type { Mount } from './stages.js';

const SYSTEM_DIRECTORIES = ['/usr', '/etc', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
/** Where the host has links into /usr, these stay links, so that relative links in them still lead somewhere. */
const KEPT_AS_LINKS = ['/bin', '/sbin'];
const KERNEL_DIRECTORIES = ['/proc', '/sys', '/dev'];

export interface Bind {
  readonly source: string;
  /** As the task sees it. */
  readonly target: string;
  readonly readOnly: boolean;
  /** Whether what the host later mounts below `source` shows in the task. */
  readonly followsHost?: boolean;
}

export interface TaskRoot {
  readonly mounts: readonly Mount[];
  readonly toHost: ToHost;
}

const isWithin = (path: string, directory: string): boolean => path === directory || path.startsWith(`${directory}/`);

/** A mount would follow a link that the task left on the way, so none may be there. */
async function makeMountPoint(bind: Bind, under: Bind): Promise<void> {
  const path = posix.relative(under.target, bind.target);
  const refusal = (cause: string): Error => new Error(`cannot mount at ${JSON.stringify(bind.target)}: ${cause}`);
  if (path === '') return;
  if (under.readOnly && !existsSync(posix.join(under.source, path))) {
    throw refusal(`${under.target} is read-only, and has nothing of that name`);
  }
  await atPlace(under.source, path, { create: !under.readOnly }, async ({ at, realPath }) => {
    if (realPath !== path) throw refusal('a symbolic link is in the way');
    if (await lstat(at).catch(() => undefined)) return;
    await (statSync(bind.source).isDirectory() ? mkdir(at) : writeFile(at, '', { flag: 'wx' }));
  });
}

function asMount(root: string, { source, target, readOnly, followsHost }: Bind): Mount {
  // Read-only would not reach mounts below it, so those are left out.
  const options = [readOnly ? 'bind,ro' : 'rbind', 'nosuid,nodev', ...(followsHost ? [] : ['rprivate'])].join(',');
  return { type: 'none', options, source, target: posix.join(root, target) };
}

/** Makes the mount points in `root`, and lists what to mount. */
export async function prepareRoot(root: string, own: readonly Bind[]): Promise<TaskRoot> {
  const system = SYSTEM_DIRECTORIES.filter((path) => existsSync(path));
  const links = system.filter((path) => KEPT_AS_LINKS.includes(path) && lstatSync(path).isSymbolicLink());
  for (const path of links) {
    await rm(root + path, { force: true, recursive: true });
    await symlink(readlinkSync(path), root + path);
  }

  const top: Bind = { source: root, target: '/', readOnly: false };
  const binds = [top];
  const covering = (path: string): Bind => binds.findLast(({ target }) => isWithin(path, target)) ?? top;
  const hosts = system.filter((path) => !links.includes(path));
  for (const bind of own) {
    // The programs that take the task's rights away are run from these.
    if (
      [...system, ...KERNEL_DIRECTORIES].some((path) => path !== '/etc' && isWithin(bind.target, path)) ||
      ['/', '/etc'].includes(bind.target)
    ) {
      throw new Error(`cannot mount at ${JSON.stringify(bind.target)}, which exec takes from the host`);
    }
  }
  const parentsFirst = own.toSorted((a, b) => a.target.length - b.target.length);
  for (const bind of [
    ...hosts.map((path) => ({ source: realpathSync(path), target: path, readOnly: true })),
    ...parentsFirst,
  ]) {
    await makeMountPoint(bind, covering(bind.target));
    binds.push(bind);
  }
  for (const path of KERNEL_DIRECTORIES) await makeMountPoint({ source: path, target: path, readOnly: false }, top);

  const kernel = [
    { type: 'proc', options: 'nosuid,nodev,noexec', source: 'proc', target: `${root}/proc` },
    ...['sys', 'sysrq-trigger']
      .filter((name) => existsSync(`/proc/${name}`))
      .map((name) => ({
        type: 'none',
        options: 'bind,ro',
        source: `${root}/proc/${name}`,
        target: `${root}/proc/${name}`,
      })),
    { type: 'none', options: 'bind,ro', source: '/sys', target: `${root}/sys` },
    { type: 'tmpfs', options: 'nosuid,mode=755', source: 'tmpfs', target: `${root}/dev` },
  ];
  const toHost: ToHost = (path) => {
    if (links.some((link) => isWithin(path, link))) return path;
    const { source, target } = covering(path);
    return posix.join(source, posix.relative(target, path));
  };
  return { mounts: [...binds.map((bind) => asMount(root, bind)), ...kernel], toHost };
}
