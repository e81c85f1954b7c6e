import { activeFirst, allocTable } from '../alloc/describe.js';
import { ALL_NAMESPACES, route, type Api } from '../remote/api.js';
import { FEW, named, only } from '../remote/choose.js';
import type { AllocStub, Evaluation } from '../remote/wire.js';
import { fields, section, table } from '../terminal/layout.js';
import { show } from '../terminal/output.js';
import { joined, type Text } from '../terminal/text.js';
import { abridged, shortId, status, when } from '../terminal/words.js';
import { failureLines } from './placement.js';

export async function listEvaluations(api: Api, { job, filter }: { job?: string; filter?: string }): Promise<void> {
  const path = job === undefined ? 'evaluations' : route`job/${job}/evaluations`;
  const describe = (evaluations: readonly Evaluation[]): Text[] =>
    table(
      evaluations,
      {
        ID: ({ ID }) => shortId(ID),
        Namespace: api.spansNamespaces && (({ Namespace }) => Namespace),
        Job: ({ JobID }) => JobID,
        Trigger: ({ TriggeredBy }) => TriggeredBy,
        Status: ({ Status }) => status(Status),
        Created: ({ CreateTime }) => when(CreateTime),
        Unplaced: ({ FailedTGAllocs }) => Object.keys(FailedTGAllocs ?? {}).join(', '),
      },
      'No evaluations.',
    );
  await show(await api.list<Evaluation>(path, { filter, reverse: true }), (all) => abridged(all, describe));
}

export async function showEvaluation(api: Api, _flags: object, text: string): Promise<void> {
  const query = { prefix: named(text, 'evaluation'), namespace: ALL_NAMESPACES, ...FEW };
  const evaluation = only(await api.list<Evaluation>('evaluations', query), {
    noun: 'evaluation',
    text,
    cellsOf: ({ ID, JobID, Status }) => [ID, JobID, Status],
    lister: 'eval list',
  });
  await show(evaluation, async ({ ID }) => [
    ...fields({
      Evaluation: ID,
      Job: evaluation.JobID,
      Namespace: evaluation.Namespace,
      Trigger: evaluation.TriggeredBy,
      Status: joined([status(evaluation.Status), evaluation.StatusDescription], ': '),
      Created: when(evaluation.CreateTime),
      Due: when(evaluation.WaitUntil),
      Deployment: shortId(evaluation.DeploymentID ?? ''),
      'Blocked as': shortId(evaluation.BlockedEval ?? ''),
    }),
    ...section('Not placed', failureLines(evaluation.FailedTGAllocs)),
    ...section(
      'Allocations',
      abridged(activeFirst(await api.list<AllocStub>(route`evaluation/${ID}/allocations`)), allocTable),
    ),
  ]);
}
