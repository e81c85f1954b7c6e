import { z } from 'zod';
import { checkContainerAllowed, containerLaunch, type DockerConfig } from '#libs/domain';
import type { AgentOptions } from '../../options.js';
import { checkEnvironment } from '../../process/command.js';
import { openDirectories } from '../directories.js';
import { PassingError, type Driver, type HeldRun, type SharedNetwork, type StartRequest } from '../driver.js';
import type { ContainerHandle } from '../handle.js';
import { hostsLines, resolverLines, writeNameFile } from '../network/name-files.js';
import { ContainerRun } from './container-run.js';
import { containerSpec, dnsOf } from './container-spec.js';
import { createContainer, removeContainer } from './containers.js';
import { Engine, EngineError } from './engine.js';
import { obtainImage } from './images.js';
import { ContainerFiles } from './mounts.js';

/** An engine that is slower than this is asked again later. */
const PROBE_TIMEOUT_MS = 10_000;
/** Something else may let go of the port. */
const PASSING_REFUSAL = /address already in use|port is already allocated/;

const infoSchema = z.object({
  ServerVersion: z.string(),
  OSType: z.string(),
  Architecture: z.string(),
  Runtimes: z.record(z.string(), z.unknown()).nullish(),
});

export function asPassing(error: unknown): unknown {
  return error instanceof EngineError && PASSING_REFUSAL.test(error.message) ? new PassingError(error.message) : error;
}

/** A container that joins another's network gets that one's files, so settings of its own need files of its own. */
function nameBinds({ context, files }: StartRequest, config: DockerConfig, network: SharedNetwork): string[] {
  const hasDns = [config.dns_servers, config.dns_search_domains, config.dns_options].some((list) => list.length > 0);
  const bind = (name: 'hosts' | 'resolv.conf', lines: string[]): string =>
    `${writeNameFile(files, name, lines)}:/etc/${name}`;
  return [
    ...(config.extra_hosts.length > 0 ? [bind('hosts', hostsLines(network, config.extra_hosts))] : []),
    ...(hasDns ? [bind('resolv.conf', resolverLines(dnsOf(context, config), true))] : []),
  ];
}

export class DockerDriver implements Driver {
  private constructor(
    readonly engine: Engine,
    /** As `uname -m` gives it. */
    readonly architecture: string,
    readonly attributes: Readonly<Record<string, string>>,
    private readonly options: AgentOptions,
  ) {}

  /** Throws the reason unless the engine answers. */
  static async probe(address: string, options: AgentOptions): Promise<DockerDriver> {
    const engine = new Engine(address);
    const info = await engine.json(infoSchema, 'GET', '/info', { abort: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    if (info.OSType !== 'linux') throw new Error(`the engine runs ${info.OSType} containers`);
    const attributes = {
      'driver.docker.version': info.ServerVersion,
      'driver.docker.os_type': info.OSType,
      'driver.docker.runtimes': Object.keys(info.Runtimes ?? {})
        .sort()
        .join(','),
      ...(options.allow?.privileged ? { 'driver.docker.privileged.enabled': 'true' } : {}),
      ...(options.allow?.hostPaths ? { 'driver.docker.volumes.enabled': 'true' } : {}),
      ...(await bridgeAttributes(engine)),
    };
    return new DockerDriver(engine, info.Architecture, attributes, options);
  }

  async hold(request: StartRequest, shared: SharedNetwork | undefined): Promise<HeldRun> {
    const { engine, options } = this;
    const { context } = request;
    const launch = containerLaunch(context);
    const { config } = launch;
    checkContainerAllowed(config, options.allow ?? {});
    checkEnvironment(launch.environment);
    const network = ['', 'bridge'].includes(config.network_mode) ? shared : undefined;

    await openDirectories(context);
    const paths = new ContainerFiles(request, options);
    const findFiles = async (): Promise<object> => ({
      ...(await paths.mounts(config, network ? nameBinds(request, config, network) : [])),
      SecurityOpt: await Promise.all(config.security_opt.map((option) => paths.securityOption(option))),
    });
    // Before the pull, to refuse at once, and after it, since links may have changed meanwhile.
    await findFiles();
    const image = await obtainImage(engine, config, request, options.dockerAuthFile);
    const body = containerSpec(context, launch, { image, network, files: await findFiles() });
    const id = await createContainer(engine, containerName(context.task.Name, context.assignment.allocId), body);

    const handle: ContainerHandle = {
      driver: 'docker',
      id,
      engine: engine.address,
      logs: context.task.LogConfig.Disabled ? 'none' : config.tty ? 'terminal' : 'streams',
      prefersIpv6: config.advertise_ipv6_address,
      address: network?.address ?? null,
    };
    // What cannot be removed now is swept up later.
    const cancel = (): Promise<void> => removeContainer(engine, id).catch(() => undefined);
    const release = (): Promise<void> =>
      engine.run('POST', `/containers/${id}/start`).catch(async (error: unknown) => {
        await cancel();
        throw asPassing(error);
      });
    return { run: new ContainerRun(handle, request), release, cancel };
  }
}

/** As Nomad names it. Characters that Docker refuses are spelt as numbers, so that no two tasks share a name. */
function containerName(task: string, allocId: string): string {
  return `${task.replace(/^[^a-z\d]|[^\w.-]/giu, (character) => `x${character.codePointAt(0)}.`)}-${allocId}`;
}

const bridgeSchema = z.object({
  IPAM: z.object({ Config: z.array(z.object({ Subnet: z.string(), Gateway: z.string().optional() })).nullish() }),
});

/** Jobs reach their host through `${attr.driver.docker.bridge_ip}`. */
async function bridgeAttributes(engine: Engine): Promise<Record<string, string>> {
  const call = { abort: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  const bridge = await engine.json(bridgeSchema, 'GET', '/networks/bridge', call).catch(() => undefined);
  const { Subnet = '', Gateway } = bridge?.IPAM.Config?.[0] ?? {};
  // On its first start an engine names no gateway, and takes the subnet's first address.
  const gateway = Gateway || Subnet.replace(/(\d+)\/\d+$/, (_, last: string) => String(Number(last) + 1));
  return gateway ? { 'driver.docker.bridge_ip': gateway } : {};
}
