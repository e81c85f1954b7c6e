// What `raw_exec` and `exec` share.
import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { directoriesOf, type DriverContext, type Launch } from '#libs/domain';
import { atPlace, openRegular } from '../../disk/inside.js';
import { commandCandidates, type ToHost } from '../../process/command.js';
import type { Confinement } from '../../process/hand-over.js';
import { spawnHeld } from '../../process/spawn.js';
import { systemProcessTable } from '../../process/table.js';
import type { HeldRun, SharedNetwork, StartRequest } from '../driver.js';
import { hostsLines, resolverLines, writeNameFile } from '../network/name-files.js';
import { ProcessRun } from './process-run.js';
import { enterNamespaces } from './stages.js';
import type { Bind } from './task-root.js';

export interface ProcessPlan {
  readonly driver: 'raw_exec' | 'exec';
  readonly launch: Launch;
  readonly confinement: Confinement | undefined;
  readonly network: SharedNetwork | undefined;
  /** They are created only once the run is stored, so that none is ever left unknown. */
  readonly cgroups?: { readonly directories: string[]; readonly create: () => void };
}

export function enterNetwork(network: SharedNetwork | undefined): string[] {
  if (!network) return [];
  if (network.pid !== undefined && process.getuid?.() === 0) return enterNamespaces(network.pid, ['net', 'uts']);
  throw new Error(
    'a process joins a network with mode = "bridge" only if the agent runs as root, beside the Docker engine',
  );
}

export function nameBinds({ context, files }: StartRequest, network: SharedNetwork | undefined): Bind[] {
  const contents = [
    ['hosts', hostsLines(network)],
    ['resolv.conf', resolverLines(context.group.Networks[0]?.DNS, network !== undefined)],
  ] as const;
  return contents
    .filter(([name]) => existsSync(`/etc/${name}`))
    .map(([name, lines]) => ({
      source: writeNameFile(files, name, lines),
      target: realpathSync(`/etc/${name}`),
      readOnly: true,
    }));
}

/** A download or a template is seldom executable, and job files count on Nomad making it so. */
async function makeExecutable(context: DriverContext, launch: Launch, toHost?: ToHost): Promise<void> {
  const [found] = commandCandidates(launch, directoriesOf(context).task, toHost);
  const path = found && relative(context.directory, toHost?.(found) ?? found);
  if (!path || path.startsWith('../')) return;
  await atPlace(context.directory, path, {}, async ({ at }) => {
    const { handle, stats } = await openRegular(at);
    const mode = stats.mode & 0o777;
    await (mode & 0o100 ? handle.close() : handle.chmod(mode | ((mode & 0o444) >> 2)).finally(() => handle.close()));
  }).catch(() => undefined); // Then it is reported as not executable.
}

export async function holdProcess({ context, files, logPrefix }: StartRequest, plan: ProcessPlan): Promise<HeldRun> {
  const { driver, launch, confinement, network, cgroups } = plan;
  await makeExecutable(context, launch, confinement?.toHost);
  const held = await spawnHeld({
    launch,
    confinement,
    taskDirectory: directoriesOf(context).task,
    logConfig: context.task.LogConfig,
    table: systemProcessTable(),
    logPrefix,
    files,
  });
  const handle = {
    driver,
    ...held.process.run,
    cgroups: cgroups?.directories ?? [],
    address: network?.address ?? null,
  };
  const run = new ProcessRun(handle, files, held.wrapperExit);
  return {
    run,
    cancel: async () => held.cancel(),
    async release(abort) {
      try {
        cgroups?.create();
        held.release();
        if (await run.hasStarted(abort)) return;
        throw new Error(
          files.complaint() || 'its wrapper ended before it could start the command, or could not create its pipes',
        );
      } catch (error) {
        if (abort.aborted) throw error;
        held.cancel();
        await run.gone(0, abort);
        throw error;
      }
    },
  };
}
