import { createHash } from 'node:crypto';
import { mismatchWithLog, type Hello } from '#libs/client';
import { firstDifference, formatLevelOf, storeStatusOf, unsupportedLevel, type StoreStatus } from '#libs/domain';
import type { RegionLog } from '#libs/log';

/** Returns why the node is refused for good, or null once it is registered. Throws if it should try again. */
export async function registerNode(log: RegionLog, hello: Hello): Promise<string | null> {
  const { nodeId, secret, profile, reports, seen, store } = hello;
  await log.caughtUp();
  // Checked first, so that a node of another history leaves no trace in this one.
  const mismatch = mismatchWithLog(seen, { logId: log.state.position.logId ?? '', index: log.state.position.index });
  if (mismatch) return mismatch;
  const level = formatLevelOf(log.state);
  if (store && store.supports < level) return unsupportedLevel(level, store.supports);

  // The log is for ever, so the secret itself stays out of it.
  const secretHash = createHash('sha256').update(secret).digest('hex');
  // Together, so that they share one trip to the writer.
  const [{ result }] = await Promise.all([
    log.send({ type: 'RegisterNode', nodeId, secretHash, profile, reports }, `node:${nodeId}`),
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
