import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { PassingError } from '../driver.js';
import { EngineError, unless, type Engine } from './engine.js';

export const NODE_LABEL = 'drover.node_id';
export const ALLOCATION_LABEL = 'drover.alloc_id';

/** A name is taken until its container's removal is done, and from before its creation is. */
const NAME_TAKEN = { tries: 20, pauseMs: 250 };

const addresses = z.object({ IPAddress: z.string().optional(), GlobalIPv6Address: z.string().optional() });
const inspectionSchema = z.object({
  Id: z.string(),
  State: z.object({
    Status: z.string(),
    Running: z.boolean(),
    OOMKilled: z.boolean(),
    ExitCode: z.number(),
    Pid: z.number(),
  }),
  Config: z.object({ Labels: z.record(z.string(), z.string()).nullish() }),
  NetworkSettings: z.object({ Networks: z.record(z.string(), addresses).nullish() }),
});
export type Inspection = z.infer<typeof inspectionSchema>;

export const createdSchema = z.object({ Id: z.string() });
const listSchema = z.array(z.object({ Id: z.string(), Labels: z.record(z.string(), z.string()) }));

/** Undefined if there is no such container. */
export function inspect(engine: Engine, container: string, abort?: AbortSignal): Promise<Inspection | undefined> {
  return engine.json(inspectionSchema, 'GET', `/containers/${container}/json`, abort && { abort }).catch(unless(404));
}

export function addressOf({ NetworkSettings }: Inspection, prefersIpv6 = false): string | undefined {
  const [first] = Object.values(NetworkSettings.Networks ?? {});
  return (prefersIpv6 && first?.GlobalIPv6Address) || first?.IPAddress || undefined;
}

/** Kills it if need be, and takes its anonymous volumes too. 409 says that it is being removed already. */
export async function removeContainer(engine: Engine, container: string): Promise<void> {
  await engine.run('DELETE', `/containers/${container}`, { query: { force: '1', v: '1' } }).catch(unless(404, 409));
}

export interface ContainerBody {
  readonly Labels: Readonly<Record<string, string>>;
  readonly [field: string]: unknown;
}

/** A container of that name which this node left behind gives way. Returns the id. */
export async function createContainer(engine: Engine, name: string, body: ContainerBody): Promise<string> {
  for (let tries = 1; ; tries += 1, await sleep(NAME_TAKEN.pauseMs)) {
    const earlier = await inspect(engine, name);
    if (earlier && earlier.Config.Labels?.[NODE_LABEL] === body.Labels[NODE_LABEL])
      await removeContainer(engine, earlier.Id);
    try {
      return (await engine.json(createdSchema, 'POST', '/containers/create', { query: { name }, body })).Id;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      if (error.status === 409 && tries < NAME_TAKEN.tries) continue;
      // An image may be pruned just after its pull, and the next start pulls it again.
      throw error.status === 409 || /no such image/i.test(error.message) ? new PassingError(error.message) : error;
    }
  }
}

export async function containersOfNode(engine: Engine, nodeId: string): Promise<{ id: string; allocId: string }[]> {
  const query = { all: '1', filters: JSON.stringify({ label: [`${NODE_LABEL}=${nodeId}`] }) };
  const listed = await engine.json(listSchema, 'GET', '/containers/json', { query });
  return listed.map(({ Id, Labels }) => ({ id: Id, allocId: Labels[ALLOCATION_LABEL] ?? '' }));
}

/** A pid that the engine gives means something here only if it runs on this machine, in the agent's pid namespace. */
export function isLocalPid(pid: number, containerId: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cgroup`, 'utf8').includes(containerId);
  } catch {
    return false;
  }
}
