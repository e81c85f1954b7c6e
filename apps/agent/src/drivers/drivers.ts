import { setTimeout as sleep } from 'node:timers/promises';
import type { DriverContext } from '#libs/domain';
import type { AgentOptions } from '../options.js';
import { ContainerRun } from './docker/container-run.js';
import { containersOfNode, removeContainer } from './docker/containers.js';
import { DockerDriver } from './docker/docker.js';
import { PassingError, type Driver, type HeldRun, type RunPlace, type SharedNetwork } from './driver.js';
import type { StartRequest, TaskRun } from './driver.js';
import type { RunHandle } from './handle.js';
import { canIdleOn } from './network/idle-image.js';
import { Networks } from './network/networks.js';
import { probeRouting } from './network/routed-network.js';
import { ExecDriver } from './process/exec.js';
import { ProcessRun } from './process/process-run.js';
import { rawExecDriver } from './process/raw-exec.js';

/** How often an engine that has not answered yet is asked, as when it starts after the agent. */
const ENGINE_POLL_MS = 5000;
/** Orphans are rare: they take a crash, or an engine that was away when its container should have gone. */
const SWEEP_PERIOD_MS = 60_000;

/** Finds a run again. It needs no driver, so a task is looked after even if its driver has since been turned off. */
export function adoptRun(handle: RunHandle, place: RunPlace): TaskRun {
  return handle.driver === 'docker' ? new ContainerRun(handle, place) : new ProcessRun(handle, place.files);
}

/** As `Drivers.tearDown`, while no agent runs. */
export function tearDownNetwork(dataDirectory: string, allocId: string): Promise<void> {
  return new Networks(dataDirectory).tearDown(allocId);
}

/** The drivers that this node offers. */
export class Drivers {
  /** Called when the node's profile would be another. */
  onChange: () => void = () => undefined;
  private exec: ExecDriver | undefined;
  private docker: DockerDriver | undefined;
  private canRoute = false;
  /** Why the host lacks something that was not turned off. */
  private readonly lacks = new Map<string, string>();
  private readonly networks: Networks;
  private readonly closing = new AbortController();
  private watching: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly nodeId: string,
    dataDirectory: string,
    private readonly options: AgentOptions,
  ) {
    this.networks = new Networks(dataDirectory);
  }

  static async detect(nodeId: string, dataDirectory: string, options: AgentOptions): Promise<Drivers> {
    const drivers = new Drivers(nodeId, dataDirectory, options);
    const [exec, canRoute] = await Promise.all([
      options.exec ? drivers.found('exec', ExecDriver.probe(dataDirectory, options)) : undefined,
      drivers.found(
        'bridge',
        probeRouting().then(() => true),
      ),
      drivers.findEngine(),
    ]);
    [drivers.exec, drivers.canRoute] = [exec, canRoute ?? false];
    options.logger.info({ drivers: drivers.names, lacks: Object.fromEntries(drivers.lacks) }, 'Looked for drivers');
    return drivers;
  }

  get names(): string[] {
    return [...this.offered.keys()];
  }

  get attributes(): Record<string, string> {
    const each = [...this.offered].map(([name, driver]) => ({ [`driver.${name}`]: '1', ...driver.attributes }));
    return Object.fromEntries(each.flatMap((attributes) => Object.entries(attributes)));
  }

  /** Whether it can give some group a network of its own. */
  get bridge(): boolean {
    return this.docker ? canIdleOn(this.docker.architecture) : this.canRoute;
  }

  includes(name: string): boolean {
    return this.offered.has(name);
  }

  /** Sets up the allocation's network if need be, and prepares a run. The task's directories must exist. */
  async hold(request: StartRequest): Promise<HeldRun> {
    const { context, files } = request;
    const needsEngine = context.task.Driver === 'docker' || (isBridged(context) && hasContainer(context));
    // After a reboot the agent may well be up before the engine.
    if (needsEngine && this.options.dockerHost && !(await this.findEngine()))
      throw new PassingError(this.lacks.get('docker'));
    const driver = this.offered.get(context.task.Driver);
    if (!driver) throw new Error(`this node has no ${context.task.Driver} driver`);
    files.reset();
    files.setLogLimits(context.task.LogConfig);
    return driver.hold(request, isBridged(context) ? await this.setUpNetwork(request) : undefined);
  }

  /** Undoes what `hold` set up for an allocation as a whole, once none of its tasks runs. It may be called again. */
  tearDown(allocId: string): Promise<void> {
    return this.networks.tearDown(allocId);
  }

  /** From now on, clears away whatever this node made for an allocation that is not among these. */
  watch(liveAllocIds: () => readonly string[]): void {
    const { signal } = this.closing;
    const tend = async (): Promise<void> => {
      for (;;) {
        const isAwaited = this.options.dockerHost !== undefined && !(await this.findEngine());
        await this.sweep(liveAllocIds).catch((error: unknown) =>
          this.options.logger.warn({ err: error }, 'Could not clear away orphans'),
        );
        await sleep(isAwaited ? ENGINE_POLL_MS : SWEEP_PERIOD_MS, undefined, { signal, ref: false });
      }
    };
    this.watching = tend().catch(() => undefined);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.race([this.watching, sleep(ENGINE_POLL_MS, undefined, { ref: false })]);
  }

  private get offered(): Map<string, Driver> {
    const all = { docker: this.docker, exec: this.exec, raw_exec: this.options.rawExec ? rawExecDriver : undefined };
    return new Map(
      Object.entries<Driver | undefined>(all).flatMap(([name, driver]) => (driver ? [[name, driver] as const] : [])),
    );
  }

  private found<Value>(name: string, probe: Promise<Value>): Promise<Value | undefined> {
    return probe.catch((error: Error) => void this.lacks.set(name, error.message));
  }

  private async findEngine(): Promise<boolean> {
    const { dockerHost } = this.options;
    if (dockerHost && !this.docker) {
      const docker = await this.found('docker', DockerDriver.probe(dockerHost, this.options));
      const isNew = docker && !this.docker;
      this.docker ??= docker;
      if (isNew) this.onChange();
    }
    return this.docker !== undefined;
  }

  private setUpNetwork(request: StartRequest): Promise<SharedNetwork> {
    const { context } = request;
    if (hasContainer(context) ? this.docker : this.canRoute) {
      return this.networks.setUp(request, hasContainer(context) ? this.docker : undefined);
    }
    const reason = hasContainer(context) ? 'it has no docker driver' : this.lacks.get('bridge');
    throw new Error(`this node cannot give these tasks a network with mode = "bridge": ${reason}`);
  }

  /** What is listed first and judged afterwards cannot belong to an allocation that arrives meanwhile. */
  private async sweep(liveAllocIds: () => readonly string[]): Promise<void> {
    const isOrphan = (allocId: string): boolean => !this.closing.signal.aborted && !liveAllocIds().includes(allocId);
    const engine = this.docker?.engine;
    for (const { id, allocId } of engine ? await containersOfNode(engine, this.nodeId) : []) {
      if (engine && isOrphan(allocId)) await removeContainer(engine, id);
    }
    for (const allocId of await this.networks.allocIds()) if (isOrphan(allocId)) await this.tearDown(allocId);
  }
}

const isBridged = ({ group }: DriverContext): boolean => group.Networks[0]?.Mode === 'bridge';
const hasContainer = ({ group }: DriverContext): boolean => group.Tasks.some((task) => task.Driver === 'docker');
