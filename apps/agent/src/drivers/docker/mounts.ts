// What a container sees of the host's files.
import { lstat, mkdir, readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { notAllowed, type DockerConfig, type DockerMount } from '#libs/domain';
import { atPlace, OutsideError, readInside, resolveInside } from '../../disk/inside.js';
import type { AgentOptions } from '../../options.js';
import { mayWriteLogs, volumeMountsOf, type VolumeMount } from '../directories.js';
import type { StartRequest } from '../driver.js';

/** Docker's own profile has 12 KB. */
const MAX_PROFILE_BYTES = 1024 * 1024;
const PROPAGATION = { private: 'rprivate', 'host-to-task': 'rslave', bidirectional: 'rshared' };

export interface Mounts {
  readonly Binds: string[];
  readonly Mounts: object[];
}

const targetOf = (bind: string): string => posix.resolve(bind.split(':')[1] ?? '');

/** A job's paths, judged by where they really lead. */
export class ContainerFiles {
  private readonly root: string;
  private readonly task: string;

  constructor(
    private readonly request: StartRequest,
    private readonly options: AgentOptions,
  ) {
    this.root = request.context.directory;
    this.task = request.context.task.Name;
  }

  /** `extra` are binds of the driver's own. */
  async mounts(config: DockerConfig, extra: readonly string[]): Promise<Mounts> {
    const { context } = this.request;
    const given = volumeMountsOf(context, this.options.hostVolumes).map((mount) => this.hostVolume(mount));
    for (const volume of config.volumes) given.push(await this.volume(volume, config.volume_driver));
    const mounts = [...config.mount, ...config.mounts];
    const Mounts = await Promise.all(mounts.map((mount) => this.mount(mount)));

    const taken = [...given.map(targetOf), ...mounts.map(({ target }) => posix.resolve(target))];
    const logsMode = mayWriteLogs(context.group) ? 'rw' : 'ro';
    const usual = [
      ...(await Promise.all(
        ['/alloc', '/local', '/secrets'].map(async (path) => `${await this.source(path, true)}:${path}`),
      )),
      ...(taken.includes('/alloc') ? [] : [`${await this.source('/alloc/logs', true)}:/alloc/logs:${logsMode}`]),
      ...extra,
    ].filter((bind) => !taken.includes(targetOf(bind)));
    return { Binds: [...usual, ...given], Mounts };
  }

  /** The engine takes a seccomp profile's text, where a job names its file. */
  async securityOption(option: string): Promise<string> {
    const path = /^seccomp[=:](?!unconfined$|builtin$|\{)(.+)$/s.exec(option)?.[1];
    if (!path) return option;
    const source = await this.source(path, false);
    const inside = posix.relative(this.root, source);
    const profile = inside.startsWith('../') ? readFile(source) : readInside(this.root, inside, MAX_PROFILE_BYTES);
    return `seccomp=${String(await profile)}`;
  }

  private hostVolume({ source, target, readOnly, PropagationMode, SELinuxLabel }: VolumeMount): string {
    if (PropagationMode === 'bidirectional' && !this.options.allow?.privileged) {
      throw notAllowed('propagation_mode = "bidirectional"', '--allow-privileged');
    }
    if (`${source}${target}`.includes(':')) throw new Error(`docker cannot mount a path with a colon, as at ${target}`);
    const modes = [readOnly ? 'ro' : 'rw', PropagationMode !== 'private' && PROPAGATION[PropagationMode], SELinuxLabel];
    return `${source}:${target}:${modes.filter(Boolean).join(',')}`;
  }

  private async volume(volume: string, volumeDriver: string): Promise<string> {
    const [source = '', ...rest] = volume.split(':');
    if (!volumeDriver || source.includes('/')) return [await this.source(source, true), ...rest].join(':');
    this.needHostPaths(`the named volume ${JSON.stringify(source)}`);
    return volume;
  }

  private async mount(mount: DockerMount): Promise<object> {
    const { source, bind_options, volume_options, tmpfs_options } = mount;
    const Type = mount.type || 'volume';
    const common = { Type, Target: mount.target, ReadOnly: mount.readonly };
    if (Type === 'tmpfs')
      return { ...common, TmpfsOptions: { SizeBytes: tmpfs_options?.size, Mode: tmpfs_options?.mode } };
    if (Type === 'bind') {
      return {
        ...common,
        Source: await this.source(source, false),
        BindOptions: { Propagation: bind_options?.propagation },
      };
    }
    const driver = volume_options?.driver_config;
    if (source || driver) this.needHostPaths(`the named volume ${JSON.stringify(source)}`);
    const DriverConfig = driver && { Name: driver.name, Options: driver.options };
    return {
      ...common,
      Source: source,
      VolumeOptions: { NoCopy: volume_options?.no_copy, Labels: volume_options?.labels, DriverConfig },
    };
  }

  /** A relative path is taken from the task's directory. With `create`, a missing one becomes a directory. */
  private async source(given: string, create: boolean): Promise<string> {
    const isOwn = /^(?!\/)|^\/(alloc|local|secrets)(\/|$)/.test(given) || given.startsWith(`${this.root}/`);
    try {
      if (!isOwn) throw new OutsideError(given);
      return await atPlace(
        this.root,
        resolveInside(this.root, this.task, given),
        { create },
        async ({ at, realPath }) => {
          // A link may lead to any name, and a colon in it would end the path early.
          if (realPath.includes(':')) throw new Error(`docker cannot mount ${JSON.stringify(realPath)}, for its colon`);
          if (create && !(await lstat(at).catch(() => undefined))) await mkdir(at);
          // From above them, a task could put links in place of the directories that the agent mounts.
          if (realPath === '.') throw new OutsideError(given);
          return posix.join(this.root, realPath);
        },
      );
    } catch (error) {
      if (!(error instanceof OutsideError)) throw error;
      this.needHostPaths(`the host path ${JSON.stringify(given)}`);
      return posix.resolve(this.root, this.task, given);
    }
  }

  private needHostPaths(what: string): void {
    if (!this.options.allow?.hostPaths) throw notAllowed(what, '--allow-host-paths');
  }
}
