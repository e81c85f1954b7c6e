import { createHash } from 'node:crypto';
import { mismatchWithLog, type Hello } from '#libs/client';
import type { RegionLog } from '#libs/log';

/** Returns why the node is refused for good, or null once it is registered. Throws if it should try again. */
export async function registerNode(log: RegionLog, hello: Hello): Promise<string | null> {
  const { nodeId, secret, profile, reports, seen } = hello;
  await log.caughtUp();
  // Checked first, so that a node of another history leaves no trace in this one.
  const mismatch = mismatchWithLog(seen, { logId: log.state.position.logId ?? '', index: log.state.position.index });
  if (mismatch) return mismatch;

  // The log is for ever, so the secret itself stays out of it.
  const secretHash = createHash('sha256').update(secret).digest('hex');
  const { result } = await log.send({ type: 'RegisterNode', nodeId, secretHash, profile, reports }, `node:${nodeId}`);
  if (result.ok) return null;
  if (result.code === 'internal') throw new Error(result.message);
  return result.message;
}
