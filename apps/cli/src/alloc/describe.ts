import { DEFAULT_NAMESPACE } from '../remote/api.js';
import { sortedBy } from '../remote/choose.js';
import type { AllocStub } from '../remote/wire.js';
import { table } from '../terminal/layout.js';
import { dim, joined, yellow, type Text } from '../terminal/text.js';
import { counted, shortId, status, when } from '../terminal/words.js';

/** Events that say less than the one before them. */
const AFTERMATH = /^(Killing|Killed|Restarting|Not Restarting|Alloc Unhealthy|Sibling Task Failed)$/;

/** Its tasks have yet to end. */
export function isActive({ ClientStatus }: AllocStub): boolean {
  return ClientStatus === 'pending' || ClientStatus === 'running' || ClientStatus === 'unknown';
}

export const isWanted = (alloc: AllocStub): boolean => isActive(alloc) && alloc.DesiredStatus === 'run';

/** Those that run, by name, and then those that have ended, newest first. */
export function activeFirst<Item extends AllocStub>(allocs: readonly Item[]): Item[] {
  const ended = allocs.filter((alloc) => !isActive(alloc)).sort((a, b) => b.CreateIndex - a.CreateIndex);
  return [...sortedBy(allocs.filter(isActive), ({ Name }) => Name), ...ended];
}

export function stateOf(alloc: AllocStub): string {
  if (isActive(alloc)) return alloc.DesiredStatus === 'run' ? alloc.ClientStatus : 'stopping';
  const wasStopped = alloc.ClientStatus === 'complete' && alloc.DesiredStatus !== 'run';
  return wasStopped ? 'stopped' : alloc.ClientStatus;
}

/** The last telling event of a task that has failed or is not running. */
export function troubleOf({ TaskStates }: AllocStub): string {
  const tasks = Object.values(TaskStates ?? {});
  const task = tasks.find(({ Failed }) => Failed) ?? tasks.find(({ State }) => State === 'pending');
  const event = task?.Events.findLast(({ Type }) => !AFTERMATH.test(Type));
  return event ? event.DisplayMessage || event.Type : '';
}

export function noteOn(alloc: AllocStub): Text {
  if (alloc.ClientStatus === 'failed') return troubleOf(alloc) || alloc.ClientDescription;
  if (alloc.DesiredStatus !== 'run') return dim(alloc.DesiredDescription);
  if (!isActive(alloc)) return '';
  const { Healthy, Canary } = alloc.DeploymentStatus ?? {};
  const restarts = Object.values(alloc.TaskStates ?? {}).reduce((sum, task) => sum + task.Restarts, 0);
  return joined([
    Canary && 'canary',
    typeof Healthy === 'boolean' && status(Healthy ? 'healthy' : 'unhealthy'),
    alloc.DesiredTransition.Migrate && yellow('moving'),
    restarts > 0 && yellow(counted(restarts, 'restart')),
    troubleOf(alloc),
  ]);
}

export function allocTable(allocs: readonly AllocStub[], { node = true } = {}): Text[] {
  return table(allocs, {
    ID: ({ ID }) => shortId(ID),
    Namespace: allocs.some(({ Namespace }) => Namespace !== DEFAULT_NAMESPACE) && (({ Namespace }) => Namespace),
    Name: ({ Name }) => Name,
    Node: node && (({ NodeName }) => NodeName),
    Version: ({ JobVersion }) => JobVersion,
    Status: (alloc) => status(stateOf(alloc)),
    Created: ({ CreateTime }) => when(CreateTime),
    Notes: noteOn,
  });
}
