import { activeFirst } from '../alloc/describe.js';
import { followDeployment } from '../deployment/follow.js';
import { EXIT } from '../program/exit.js';
import { follow, type FollowFlags } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import type { AllocStub, Evaluation, Written } from '../remote/wire.js';
import { aligned } from '../terminal/layout.js';
import { print, printLines, report, warn } from '../terminal/output.js';
import { abridged, shortId } from '../terminal/words.js';
import { failureLines } from './placement.js';

export function printWarnings(warnings: string | null | undefined): void {
  if (warnings) warn(`Job Warnings:\n${warnings.trimEnd()}\n`);
}

/** Drover evaluates in the commit of the write, so there is seldom anything to wait for. */
async function outcomeOf(api: Api, id: string, flags: FollowFlags): Promise<Evaluation> {
  const read = (): Promise<Evaluation> => api.get(route`evaluation/${id}`);
  const first = await read();
  if (first.Status !== 'pending') return first;
  return follow(
    async () => {
      const state = await read();
      const view = { headline: `Evaluation ${shortId(id)} is ${state.Status}`, rows: [] };
      return { state, view, ended: state.Status !== 'pending' };
    },
    flags,
    `\`drover eval status ${shortId(id)}\` shows what becomes of it.`,
  );
}

async function monitor(api: Api, evalId: string, flags: FollowFlags): Promise<number> {
  const { Status, StatusDescription, DeploymentID, FailedTGAllocs } = await outcomeOf(api, evalId, flags);
  if (Status === 'failed') throw new Error(`Evaluation ${shortId(evalId)} failed: ${StatusDescription}`);
  const unplaced = failureLines(FailedTGAllocs);
  const code = unplaced.length > 0 ? EXIT.unplaced : EXIT.done;
  if (DeploymentID)
    return (await followDeployment(api, DeploymentID, flags)).Status === 'successful' ? code : EXIT.failed;

  const placed = activeFirst(await api.list<AllocStub>(route`evaluation/${evalId}/allocations`));
  const rowOf = ({ ID, Name, NodeName }: AllocStub): string[] => [shortId(ID), Name, `is on ${NodeName}`];
  printLines([...abridged(placed, (some) => aligned(some.map(rowOf), 2)), ...unplaced]);
  return code;
}

/** Says what a write did, follows the evaluation and the deployment that it began, and returns the exit code. */
export async function followWrite(api: Api, written: Written, sentence: string, flags: FollowFlags): Promise<number> {
  printWarnings(written.Warnings);
  report(written, sentence);
  if (written.EvalID && !flags.detach) return monitor(api, written.EvalID, flags);
  if (written.EvalID) print(`Evaluation ID: ${written.EvalID}`);
  return EXIT.done;
}
