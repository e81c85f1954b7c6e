import { mismatchWithLog, type Hello } from '#libs/client';
import {
  firstDifference,
  formatLevelOf,
  storeStatusOf,
  unsupportedLevel,
  type State,
  type StoreStatus,
} from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { aclsAreOn, hashOf, sponsorWith } from '../acl/callers.js';
import type { ApiOptions } from '../options.js';

/** Its own secret lets a node back to where it was. Another pool has other work, so moving there is joining anew. */
function isReturning(state: State, { nodeId, profile }: Hello, secretHash: string): boolean {
  const known = state.nodes.get(nodeId);
  if (known?.secretHash !== secretHash || known.memberId !== profile.memberId) return false;
  return known.memberId !== null || known.pool === profile.pool;
}

/** Returns why the node is refused for good, or null once it is registered. Throws if it should try again. */
export async function registerNode(options: ApiOptions, hello: Hello): Promise<string | null> {
  const { log } = options;
  const { nodeId, secret, token = '', profile, reports, seen, store } = hello;
  await log.caughtUp();
  // The log is for ever, so the secret itself stays out of it.
  const secretHash = hashOf(secret);
  let actor = `node:${nodeId}`;
  if (aclsAreOn(options) && !isReturning(log.state, hello, secretHash)) {
    const sponsor = sponsorWith(options, token);
    const problem = token
      ? 'its token is unknown, has expired or may not'
      : 'it needs a token (NOMAD_TOKEN or --token-file) that may';
    if (!sponsor) return `Permission denied: ${problem} write nodes`;
    actor += ` with ${sponsor.name}`;
  }
  // Checked before any write, so that a node of another history leaves no trace in this one.
  const mismatch = mismatchWithLog(seen, { logId: log.state.position.logId ?? '', index: log.state.position.index });
  if (mismatch) return mismatch;
  const level = formatLevelOf(log.state);
  if (store && store.supports < level) return unsupportedLevel(level, store.supports);

  // Together, so that they share one trip to the writer.
  const [{ result }] = await Promise.all([
    log.send({ type: 'RegisterNode', nodeId, secretHash, profile, reports }, actor),
    store && reportStore(log, nodeId, store, secretHash),
  ]);
  // They can be parted on the way, or by a takeover.
  if (result.ok && store) await reportStore(log, nodeId, store, secretHash);
  if (result.ok) return null;
  if (result.code === 'internal') throw new Error(result.message);
  return result.message;
}

/** Keeps in the log what an agent's store holds, so that it is known while the agent is away. */
export async function reportStore(
  log: RegionLog,
  nodeId: string,
  store: StoreStatus,
  secretHash = log.state.nodes.get(nodeId)?.secretHash,
): Promise<void> {
  if (secretHash === undefined || firstDifference(storeStatusOf(log.state, nodeId), store) === null) return;
  await log.send({ type: 'ReportStore', nodeId, secretHash, store }, `node:${nodeId}`);
}
