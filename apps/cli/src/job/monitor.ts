import type { JobClient } from './job-client.js';
import { print, printPlacementFailures, showId, type PlacementFailures } from './print.js';

/** Nomad's exit codes. */
const EXIT = { done: 0, failed: 1, unplaced: 2 } as const;

interface Evaluation {
  readonly Status: string;
  readonly StatusDescription?: string;
  readonly DeploymentID?: string;
  readonly BlockedEval?: string;
  readonly FailedTGAllocs?: PlacementFailures;
}

interface Allocation {
  readonly ID: string;
  readonly NodeID: string;
  readonly TaskGroup: string;
}

interface GroupProgress {
  readonly DesiredTotal: number;
  readonly PlacedAllocs: number;
  readonly HealthyAllocs: number;
  readonly UnhealthyAllocs: number;
}

interface Deployment {
  readonly Status: string;
  readonly StatusDescription: string;
  readonly TaskGroups: Readonly<Record<string, GroupProgress>> | null;
}

async function until<Answer>(
  answers: AsyncGenerator<Answer, never>,
  isLast: (answer: Answer) => boolean,
): Promise<Answer> {
  for (;;) {
    const { value } = await answers.next();
    if (isLast(value)) return value;
  }
}

function progressOf({ StatusDescription, TaskGroups }: Deployment): Map<string, string> {
  const groups = Object.entries(TaskGroups ?? {}).map(([name, group]): [string, string] => {
    const counts = `${group.PlacedAllocs} placed, ${group.HealthyAllocs} healthy, ${group.UnhealthyAllocs} unhealthy`;
    return [name, `Group "${name}": ${group.DesiredTotal} desired, ${counts}`];
  });
  return new Map([...groups, ['', StatusDescription]]);
}

async function followDeployment(client: JobClient, id: string, verbose?: boolean): Promise<boolean> {
  print(`==> Monitoring deployment ${showId(id, verbose)}`);
  let shown = new Map<string, string>();
  const { Status } = await until(client.watch<Deployment>(`deployment/${id}`), (deployment) => {
    const progress = progressOf(deployment);
    for (const [key, line] of progress) if (shown.get(key) !== line) print(`    ${line}`);
    shown = progress;
    return ['successful', 'failed', 'cancelled'].includes(deployment.Status);
  });
  print(`==> Deployment ${showId(id, verbose)} finished with status "${Status}"`);
  return Status === 'successful';
}

/** Follows an evaluation and its deployment to their ends, and returns the exit code. */
export async function monitor(client: JobClient, evalId: string, verbose?: boolean): Promise<number> {
  const show = (id: string): string => showId(id, verbose);
  print(`==> Monitoring evaluation ${show(evalId)}`);
  const { Status, StatusDescription, DeploymentID, BlockedEval, FailedTGAllocs } = await until(
    client.watch<Evaluation>(`evaluation/${evalId}`),
    (evaluation) => ['complete', 'failed', 'canceled'].includes(evaluation.Status),
  );
  for (const { ID, NodeID, TaskGroup } of (await client.get<Allocation[] | null>(`evaluation/${evalId}/allocations`)) ??
    []) {
    print(`    Allocation ${show(ID)} of group "${TaskGroup}" is on node ${show(NodeID)}`);
  }
  const unplaced = printPlacementFailures(FailedTGAllocs);
  if (unplaced && BlockedEval) print(`    Evaluation ${show(BlockedEval)} waits for room to place the rest`);
  print(
    `==> Evaluation ${show(evalId)} finished with status "${Status}"${StatusDescription ? `: ${StatusDescription}` : ''}`,
  );

  if (Status === 'failed') return EXIT.failed;
  if (DeploymentID && !(await followDeployment(client, DeploymentID, verbose))) return EXIT.failed;
  return unplaced ? EXIT.unplaced : EXIT.done;
}
