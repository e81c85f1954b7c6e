import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { checkExecAllowed, coresOf, execCapabilities, memoryLimitMiB, processLaunch } from '#libs/domain';
import type { ExecConfig } from '#libs/domain';
import type { AgentOptions } from '../../options.js';
import type { Confinement } from '../../process/hand-over.js';
import { findAccount, type Account } from '../accounts.js';
import { openDirectories, volumeMountsOf, type VolumeMount } from '../directories.js';
import type { Driver, HeldRun, SharedNetwork, StartRequest } from '../driver.js';
import { runTool } from '../tools.js';
import { cgroupsOf, claimCgroups, createCgroups, removeCgroups, type CgroupParents } from './cgroups.js';
import { enterNetwork, holdProcess, nameBinds } from './hold.js';
import { asAccount } from './process-run.js';
import * as stage from './stages.js';
import { prepareRoot, type Bind } from './task-root.js';

const MIB = 1024 * 1024;
const PROBE_LIMITS = { memoryBytes: 64 * MIB, reservedBytes: null, cpuMhz: 1024, maxCores: null };
const PROBE_CLEANUP_MS = 5000;

interface Cell {
  readonly root: string;
  readonly binds: readonly Bind[];
  readonly cgroups: readonly string[];
  readonly owner: Account;
  readonly capabilities: readonly string[];
  readonly modes?: Pick<ExecConfig, 'pid_mode' | 'ipc_mode'>;
  readonly network?: SharedNetwork | undefined;
}

async function confine({ root, binds, cgroups, owner, capabilities, modes, network }: Cell): Promise<Confinement> {
  const { mounts, toHost } = await prepareRoot(root, binds);
  const enter = [
    ...stage.joinCgroups(cgroups),
    ...enterNetwork(network),
    ...(modes?.ipc_mode === 'host' ? [] : stage.newIpcNamespace()),
    ...(modes?.pid_mode === 'host' ? [] : stage.newPidNamespace()),
    ...stage.newMountNamespace(mounts),
    ...stage.makeDevices(`${root}/dev`),
    ...stage.stayAsParent(),
  ];
  return { enter, become: [...stage.changeRoot(root), ...stage.becomeUser(owner, capabilities)], toHost };
}

function asBind({ source, target, readOnly, PropagationMode }: VolumeMount): Bind {
  if (PropagationMode === 'bidirectional') throw new Error('exec has no propagation_mode "bidirectional"; use docker');
  return { source, target, readOnly, followsHost: PropagationMode === 'host-to-task' };
}

/** An isolated process with limits. */
export class ExecDriver implements Driver {
  readonly attributes: Readonly<Record<string, string>>;

  private constructor(
    private readonly parents: CgroupParents,
    private readonly options: AgentOptions,
  ) {
    this.attributes = { 'os.cgroups.version': String(parents.version) };
  }

  /** Isolates a command that does nothing, just as it would a task. Throws the reason if this host cannot. */
  static async probe(dataDirectory: string, options: AgentOptions): Promise<ExecDriver> {
    if (process.platform !== 'linux' || process.getuid?.() !== 0) throw new Error('it needs root on Linux');
    const parents = claimCgroups(options.cgroupParent);
    const [root, name] = [`${dataDirectory}/exec-probe`, `drover-probe-${randomUUID()}`];
    const cgroups = cgroupsOf(parents, name);
    try {
      await mkdir(root, { recursive: true });
      createCgroups(parents, name, PROBE_LIMITS);
      const owner = { name: undefined, uid: 65_534, gid: 65_534, home: '/' };
      const { enter, become } = await confine({ root, binds: [], cgroups, owner, capabilities: [] });
      await runTool('env', [...enter, ...become, '/bin/sh', '-c', ':']);
      return new ExecDriver(parents, options);
    } finally {
      await removeCgroups(cgroups, AbortSignal.timeout(PROBE_CLEANUP_MS));
      await rm(root, { recursive: true, force: true });
    }
  }

  async hold(request: StartRequest, network: SharedNetwork | undefined): Promise<HeldRun> {
    const { context } = request;
    const { directory, task } = context;
    const owner = await findAccount(task.User);
    const launch = processLaunch(asAccount(context, owner));
    const { config } = launch;
    checkExecAllowed(config, owner.uid === 0 || owner.gid === 0, this.options.allow ?? {});
    await openDirectories(context, owner);

    const name = `drover-${randomUUID()}`;
    const directories = cgroupsOf(this.parents, name);
    const binds = [
      { source: `${directory}/alloc`, target: '/alloc', readOnly: false },
      { source: `${directory}/alloc/logs`, target: '/alloc/logs', readOnly: true },
      ...nameBinds(request, network),
      ...volumeMountsOf(context, this.options.hostVolumes).map(asBind),
    ];
    const capabilities = execCapabilities(config, owner.uid);
    const root = `${directory}/${task.Name}`;
    const confinement = await confine({
      root,
      binds,
      cgroups: directories,
      owner,
      capabilities,
      modes: config,
      network,
    });

    const limitMiB = memoryLimitMiB(context);
    const limits = {
      memoryBytes: limitMiB === null ? null : limitMiB * MIB,
      reservedBytes: limitMiB === task.Resources.MemoryMB ? null : task.Resources.MemoryMB * MIB,
      cpuMhz: task.Resources.CPU,
      maxCores: config.cpu_hard_limit ? coresOf(context) : null,
    };
    const cgroups = { directories, create: () => createCgroups(this.parents, name, limits) };
    return holdProcess(request, { driver: 'exec', launch, confinement, network, cgroups });
  }
}
