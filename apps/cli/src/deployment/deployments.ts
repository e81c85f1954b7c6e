import { jobNamed } from '../job/find.js';
import { EXIT } from '../program/exit.js';
import type { FollowFlags } from '../program/follow.js';
import { ALL_NAMESPACES, route, type Api } from '../remote/api.js';
import { FEW, named, only } from '../remote/choose.js';
import type { Deployment } from '../remote/wire.js';
import { section, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import { still } from '../terminal/progress.js';
import type { Text } from '../terminal/text.js';
import { abridged, shortId, status, when } from '../terminal/words.js';
import { followDeployment } from './follow.js';
import { healthOf, isUnderWay, readView } from './view.js';

/** A job's latest, or else by the start of its ID. */
async function findDeployment(api: Api, text: string): Promise<Deployment> {
  const found = await jobNamed(api, named(text, 'deployment'));
  if (found) {
    const latest = await found.api.get<Deployment | null>(route`job/${text}/deployment`);
    if (latest) return latest;
    throw new Error(`The job ${text} has no deployment.`);
  }
  return only(await api.list<Deployment>('deployments', { prefix: text, namespace: ALL_NAMESPACES, ...FEW }), {
    noun: 'deployment',
    text,
    cellsOf: ({ ID, JobID, JobVersion, Status }) => [ID, `${JobID} v${JobVersion}`, Status],
    lister: 'deployment list',
  });
}

export async function listDeployments(
  api: Api,
  { filter }: { readonly filter?: string },
  jobId?: string,
): Promise<void> {
  const describe = (deployments: readonly Deployment[]): Text[] =>
    table(
      deployments,
      {
        ID: ({ ID }) => shortId(ID),
        Namespace: api.spansNamespaces && (({ Namespace }) => Namespace),
        Job: ({ JobID }) => JobID,
        Version: ({ JobVersion }) => JobVersion,
        Status: ({ Status }) => status(Status),
        Healthy: healthOf,
        Created: ({ CreateTime }) => when(CreateTime),
        Description: ({ StatusDescription }) => StatusDescription,
      },
      'No deployments.',
    );
  const path = jobId === undefined ? 'deployments' : route`job/${jobId}/deployments`;
  await show(await api.list<Deployment>(path, { filter, reverse: true }), (all) => abridged(all, describe));
}

function groupTable(deployment: Deployment): Text[] {
  const groups = Object.entries(deployment.TaskGroups ?? {}).map(([name, group]) => ({ name, ...group }));
  return table(groups, {
    Group: ({ name }) => name,
    Desired: ({ DesiredTotal }) => DesiredTotal,
    Canaries:
      groups.some(({ DesiredCanaries }) => DesiredCanaries > 0) &&
      (({ DesiredCanaries, Promoted }) => `${DesiredCanaries}${Promoted ? ', promoted' : ''}`),
    Placed: ({ PlacedAllocs }) => PlacedAllocs,
    Healthy: ({ HealthyAllocs }) => HealthyAllocs,
    Unhealthy: ({ UnhealthyAllocs }) => UnhealthyAllocs,
    'Progress due': isUnderWay(deployment) && (({ RequireProgressBy }) => when(RequireProgressBy)),
  });
}

const exitCodeOf = ({ Status }: Deployment): number => (Status === 'successful' ? EXIT.done : EXIT.failed);

export async function showDeployment(
  api: Api,
  flags: FollowFlags & { readonly monitor?: boolean },
  text?: string,
): Promise<number | void> {
  if (text === undefined && flags.monitor) throw new Error('--monitor needs a deployment or a job.');
  if (text === undefined) return listDeployments(api, {});
  const deployment = await findDeployment(api, text);
  if (!flags.monitor)
    return show(deployment, async () => [
      ...still(await readView(api, deployment)),
      ...section('Groups', groupTable(deployment)),
    ]);
  const last = await followDeployment(api, deployment.ID, flags);
  report(last);
  return exitCodeOf(last);
}

/** Returns the deployment's ID. */
async function steer(api: Api, text: string, verb: string, body: object, done: string): Promise<string> {
  const { ID, JobID, JobVersion } = await findDeployment(api, text);
  const answer = await api.put<{ RevertedJobVersion: number | null }>(route`deployment/${verb}/${ID}`, body);
  const reverted = answer.RevertedJobVersion === null ? '' : ` The job reverts to v${answer.RevertedJobVersion}.`;
  report(answer, `${done} deployment ${shortId(ID)} of ${JobID} v${JobVersion}.${reverted}`);
  return ID;
}

export async function promoteDeployment(
  api: Api,
  flags: FollowFlags & { readonly group?: readonly string[] },
  text: string,
): Promise<number | void> {
  const id = await steer(api, text, 'promote', { All: !flags.group, Groups: flags.group }, 'Promoted');
  if (!flags.detach) return exitCodeOf(await followDeployment(api, id, flags));
}

export async function resumeDeployment(api: Api, flags: FollowFlags, text: string): Promise<number | void> {
  const id = await steer(api, text, 'pause', { Pause: false }, 'Resumed');
  if (!flags.detach) return exitCodeOf(await followDeployment(api, id, flags));
}

export async function pauseDeployment(api: Api, _flags: object, text: string): Promise<void> {
  await steer(api, text, 'pause', { Pause: true }, 'Paused');
}

export async function failDeployment(api: Api, _flags: object, text: string): Promise<void> {
  await steer(api, text, 'fail', {}, 'Failed');
}
