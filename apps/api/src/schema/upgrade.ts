import { setTimeout as sleep } from 'node:timers/promises';
import {
  agentsBelow,
  agentStores,
  describeAgent,
  FORMAT_LEVEL,
  formatLevelOf,
  isInTouch,
  listSome,
} from '#libs/domain';
import { refuseRaise, storeStatusOf, type AgentStore, type Command, type Node, type State } from '#libs/domain';
import { servicesBelow, type RegionLog } from '#libs/log';
import { accepted, HttpError } from '../http/index.js';

/** An agent that is redialling needs two seconds, and rewriting a full node's store a few more. */
const AGENTS_WAIT_MS = 15_000;

/**
 * Names the agents that were away and had nothing to rewrite. Every step may be repeated, so an upgrade that failed is
 * finished by asking again.
 */
export async function upgrade(
  log: RegionLog,
  send: (command: Command) => Promise<{ index: number }>,
  abandoned: AbortSignal,
): Promise<string[]> {
  await log.caughtUp();
  // Whatever runs supports the log's present level, or it would have stopped.
  if (formatLevelOf(log.state) < FORMAT_LEVEL) {
    const laggards = [...(await servicesBelow(log.topics, FORMAT_LEVEL)), ...agentsBelow(log.state, FORMAT_LEVEL)];
    if (laggards.length > 0) accepted(refuseRaise(FORMAT_LEVEL, laggards));
  }
  const { index: begunIndex } = await send({ type: 'BeginUpgrade', level: FORMAT_LEVEL });
  const excused = new Set(
    agentStores(log.state)
      .filter(isExcused)
      .map(({ node }) => node.id),
  );
  await send({ type: 'RecordUpgradeSnapshot', snapshotIndex: await log.snapshot() });

  await awaitAgents(log, begunIndex, abandoned);
  const rest = unfinished(log.state, begunIndex);
  const missing = rest.filter(({ id }) => !excused.has(id));
  if (missing.length === 0) return rest.map(describeAgent);
  throw new HttpError(
    409,
    `The region is at format level ${FORMAT_LEVEL} and has a current snapshot, but these are missing, and have not ` +
      `rewritten their stores: ${listSome(missing.map(describeAgent))}. Start them, or purge the nodes that are ` +
      'gone for good, and ask again.',
  );
}

/** The writer has checked that it supports the level. One that is in touch must answer, whatever it holds. */
function isExcused({ node, store }: AgentStore): boolean {
  return !isInTouch(node) && store.holdsOnlyNewest;
}

function unfinished(state: State, begunIndex: number): Node[] {
  return agentStores(state)
    .filter(({ store }) => store.rewrittenFor < begunIndex)
    .map(({ node }) => node);
}

/** A node that is down is not worth waiting for. */
async function awaitAgents(log: RegionLog, begunIndex: number, abandoned: AbortSignal): Promise<void> {
  const { state } = log;
  const awaited = unfinished(state, begunIndex).map(({ id }) => id);
  const isSettled = (nodeId: string): boolean => {
    const node = state.nodes.get(nodeId);
    return !node || !isInTouch(node) || (storeStatusOf(state, nodeId)?.rewrittenFor ?? 0) >= begunIndex;
  };
  const settled = new AbortController();
  const check = (): void => {
    for (let last = awaited.at(-1); last !== undefined && isSettled(last); last = awaited.at(-1)) awaited.pop();
    if (awaited.length === 0) settled.abort();
  };
  const stopListening = log.onRecord(check);
  check();
  const signal = AbortSignal.any([settled.signal, abandoned]);
  await sleep(AGENTS_WAIT_MS, undefined, { signal }).catch(() => undefined);
  stopListening();
}
