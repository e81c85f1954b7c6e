import { isActive, isWanted, stateOf, troubleOf } from '../alloc/describe.js';
import { readBlockage, reasonsOf, unplacedOf } from '../evaluation/placement.js';
import { optional, route, type Api } from '../remote/api.js';
import { sortedBy } from '../remote/choose.js';
import type { AllocStub, Deployment, GroupProgress, Job, PlacementFailures, Registration } from '../remote/wire.js';
import type { Row, RowState, View } from '../terminal/progress.js';
import { joined, red, yellow, type Text } from '../terminal/text.js';
import { counted, duration, NS_PER_MS, shortId } from '../terminal/words.js';

/** What there is to know of a deployment's copies. */
interface Scene {
  readonly deployment: Deployment;
  readonly allocs: ReadonlyMap<string, AllocStub>;
  /** Only while it is still at the deployment's version. */
  readonly job: Job | undefined;
  readonly failingChecks: ReadonlySet<string>;
  readonly blockage: PlacementFailures;
}

type Standing = readonly [RowState, string];

export const isUnderWay = ({ Status }: Deployment): boolean => Status === 'running' || Status === 'paused';
const holdsForCanaries = (group: GroupProgress): boolean => group.DesiredCanaries > 0 && !group.Promoted;

export function healthOf({ TaskGroups }: Deployment): string {
  const sum = (key: 'HealthyAllocs' | 'DesiredTotal'): number =>
    Object.values(TaskGroups ?? {}).reduce((total, group) => total + group[key], 0);
  return `${sum('HealthyAllocs')} of ${sum('DesiredTotal')}`;
}

function newCopy(alloc: AllocStub, { deployment, allocs, job, failingChecks }: Scene): Standing {
  const [healthy, trouble] = [alloc.DeploymentStatus?.Healthy, troubleOf(alloc)];
  const because = (what: string): string => (trouble ? `${what}: ${trouble}` : what);
  if (alloc.ClientStatus === 'failed' || alloc.ClientStatus === 'lost') return ['bad', because(alloc.ClientStatus)];
  if (healthy === false)
    return ['bad', because(failingChecks.has(alloc.ID) ? 'unhealthy, its checks do not pass' : 'unhealthy')];
  if (!isWanted(alloc)) return ['waiting', stateOf(alloc)];
  if (healthy) return ['done', 'healthy'];
  if (!isUnderWay(deployment)) return ['waiting', stateOf(alloc)];
  if (alloc.ClientStatus !== 'running') {
    const previous = allocs.get(alloc.PreviousAllocation);
    const waits = !trouble && previous && isActive(previous) && !isWanted(previous);
    return ['busy', waits ? `waiting for ${shortId(previous.ID)} to exit` : because('starting')];
  }
  const update = job?.TaskGroups.find(({ Name }) => Name === alloc.TaskGroup)?.Update;
  if (update?.HealthCheck === 'manual') return ['busy', 'waiting for a verdict by hand'];
  if (trouble) return ['busy', because('waiting for its tasks')];
  if (failingChecks.has(alloc.ID) && update?.HealthCheck !== 'task_states')
    return ['busy', 'waiting for its checks to pass'];
  return ['busy', `must stay healthy${update ? ` for ${duration(update.MinHealthyTime / NS_PER_MS)}` : ''}`];
}

function oldCopy(alloc: AllocStub, { deployment, allocs }: Scene): Standing {
  if (!isWanted(alloc)) return ['busy', 'stopping'];
  if (!isUnderWay(deployment)) return ['waiting', 'stays'];
  if (deployment.Status === 'paused') return ['waiting', 'stays until the deployment is resumed'];
  const group = deployment.TaskGroups?.[alloc.TaskGroup];
  if (group && holdsForCanaries(group)) return ['waiting', 'stays until the canaries are promoted'];
  const next = allocs.get(alloc.NextAllocation);
  return ['waiting', next && isWanted(next) ? `serves until ${shortId(next.ID)} is healthy` : 'waiting its turn'];
}

function rowsOf(scene: Scene): Row[] {
  const { deployment, allocs, blockage } = scene;
  const isNew = (alloc: AllocStub): boolean => alloc.DeploymentID === deployment.ID;
  const isOld = (alloc: AllocStub): boolean =>
    isActive(alloc) &&
    alloc.JobVersion < deployment.JobVersion &&
    Object.hasOwn(deployment.TaskGroups ?? {}, alloc.TaskGroup);
  const shown = [...allocs.values()].filter((alloc) => isNew(alloc) || isOld(alloc));
  const copies = sortedBy(shown, ({ Name, CreateIndex }) => `${Name} ${CreateIndex}`).map((alloc): Row => {
    const [state, text] = isNew(alloc) ? newCopy(alloc, scene) : oldCopy(alloc, scene);
    const version = `v${alloc.JobVersion}${alloc.DeploymentStatus?.Canary ? ' canary' : ''}`;
    return { key: alloc.ID, state, cells: [shortId(alloc.ID), alloc.Name, version, alloc.NodeName, text] };
  });
  const unplaced = Object.entries(blockage ?? {}).map(([group, failure]): Row => {
    const text = `no node for ${counted(unplacedOf(failure), 'copy', 'copies')}: ${reasonsOf(failure).join('; ')}`;
    return {
      key: group,
      state: 'bad',
      cells: ['', `${deployment.JobID}.${group}`, `v${deployment.JobVersion}`, '', text],
    };
  });
  return [...copies, ...unplaced];
}

function notesOf(deployment: Deployment): Text[] {
  const { ID, Status, StatusDescription } = deployment;
  if (Status === 'failed' || Status === 'cancelled') return [red(StatusDescription)];
  if (Status === 'paused') return [yellow(`It is paused. To go on: drover deployment resume ${shortId(ID)}`)];
  const held = Object.values(deployment.TaskGroups ?? {}).filter(holdsForCanaries);
  const ready =
    held.some((group) => !group.AutoPromote) && held.every((group) => group.HealthyAllocs >= group.DesiredCanaries);
  return ready && Status === 'running'
    ? [yellow(`The canaries are healthy. To go on: drover deployment promote ${shortId(ID)}`)]
    : [];
}

function headlineOf(deployment: Deployment): Text {
  const { ID, JobID, JobVersion, Status } = deployment;
  const state = isUnderWay(deployment) ? `is ${Status}` : `finished with status "${Status}"`;
  return joined(
    [`Deployment ${shortId(ID)} of ${JobID} v${JobVersion} ${state}`, `${healthOf(deployment)} healthy`],
    ': ',
  );
}

/** A deployment's copies, and what each waits for. */
export async function readView(anywhere: Api, deployment: Deployment): Promise<View> {
  const { JobID, JobVersion, Namespace } = deployment;
  const api = anywhere.in(Namespace);
  const [allocs, job, services = [], blockage] = await Promise.all([
    api.list<AllocStub>(route`job/${JobID}/allocations`),
    optional(api.get<Job>(route`job/${JobID}`)),
    optional(api.list<Registration>(route`job/${JobID}/services`, { filter: 'Passing == false' })),
    readBlockage(api, JobID),
  ]);
  const isCurrent = job?.Version === JobVersion;
  const rows = rowsOf({
    deployment,
    allocs: new Map(allocs.map((alloc) => [alloc.ID, alloc])),
    job: isCurrent ? job : undefined,
    failingChecks: new Set(services.map(({ AllocID }) => AllocID)),
    blockage: isCurrent ? blockage : null,
  });
  return { headline: headlineOf(deployment), rows, notes: notesOf(deployment) };
}
