import { gatewayMessages, type GatewayMessage } from '#libs/client';

type JobVersionMessage = Extract<GatewayMessage, { type: 'JobVersion' }>;

const encoded = new WeakMap<JobVersionMessage['job'], { key: string; level: number; bytes: Buffer }>();

/** Every node of a job gets the same bytes. */
export function encodeJobVersion(message: JobVersionMessage, level: number): Buffer {
  const { key, job } = message;
  const known = encoded.get(job);
  if (known?.key === key && known.level === level) return known.bytes;
  const bytes = Buffer.from(JSON.stringify(gatewayMessages.stamp(message, level)));
  encoded.set(job, { key, level, bytes });
  return bytes;
}
