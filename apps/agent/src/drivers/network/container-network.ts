// The network of a group with a docker task: an idle container holds it, and the engine wires it.
import type { AllocationContext } from '#libs/domain';
import { dnsOf, ownLabels, publishing, resolving } from '../docker/container-spec.js';
import { addressOf, createContainer, inspect, isLocalPid, removeContainer } from '../docker/containers.js';
import { asPassing, type DockerDriver } from '../docker/docker.js';
import { Engine } from '../docker/engine.js';
import { PassingError, type SharedNetwork, type StartRequest } from '../driver.js';
import { IDLE_PROGRAM, obtainIdleImage } from './idle-image.js';
import { publishedPortsOf } from './ports.js';

const nameOf = (allocId: string): string => `drover-network-${allocId}`;

async function start(
  { engine, architecture }: DockerDriver,
  context: AllocationContext,
  hostname: string,
): Promise<string> {
  const { ExposedPorts, PortBindings } = publishing(context.assignment.address, publishedPortsOf(context));
  const id = await createContainer(engine, nameOf(context.assignment.allocId), {
    Image: await obtainIdleImage(engine, architecture),
    Cmd: [`/${IDLE_PROGRAM}`],
    User: '65534:65534',
    Hostname: hostname,
    Labels: ownLabels(context),
    ExposedPorts,
    HostConfig: { PortBindings, ...resolving(dnsOf(context)), CapDrop: ['ALL'], LogConfig: { Type: 'none' } },
  });
  await engine.run('POST', `/containers/${id}/start`).catch((error: unknown) => Promise.reject(asPassing(error)));
  return id;
}

/** Finds it if it is there. */
export async function setUpContainerNetwork(
  docker: DockerDriver,
  { context, beforeNewNetwork }: StartRequest,
  hostname: string,
): Promise<SharedNetwork> {
  const earlier = await inspect(docker.engine, nameOf(context.assignment.allocId));
  if (!earlier?.State.Running) await beforeNewNetwork();
  const holder = earlier?.State.Running
    ? earlier
    : await inspect(docker.engine, await start(docker, context, hostname));
  const address = holder && addressOf(holder);
  if (!holder || !address) throw new PassingError("Docker gave the group's network no address");
  const { Id, State } = holder;
  return { address, hostname, containerId: Id, pid: isLocalPid(State.Pid, Id) ? State.Pid : undefined };
}

export function tearDownContainerNetwork(engineAddress: string, allocId: string): Promise<void> {
  return removeContainer(new Engine(engineAddress), nameOf(allocId));
}
