import { DecodeError, decodeSignal, FORMAT_LEVEL, type Signal } from '#libs/domain';
import type { Signaller } from '../region/signaller.js';
import type { Topics } from '../topics/topics.js';
import { pause } from '../waiting.js';

/** And then it waits up to a second for a heartbeat to travel with. */
const ANNOUNCE_AFTER_MS = 500;
/** Three announcements. A service that is missed all the same stops when it reads that the level was raised. */
const LISTEN_MS = 5_000;

/** Says, until `stop` aborts, which format level this process supports. */
export async function keepAnnouncing(service: string, signaller: Signaller, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    // The next one makes up for a loss.
    await signaller.sendSoon({ type: 'LevelSupported', service, level: FORMAT_LEVEL }).catch(() => undefined);
    await pause(ANNOUNCE_AFTER_MS, stop);
  }
}

/** The running services that do not support `level`. */
export async function servicesBelow(topics: Topics, level: number): Promise<string[]> {
  const listening = new AbortController();
  const batches = await topics.follow('signals', 'end', listening.signal);
  const timer = setTimeout(() => listening.abort(), LISTEN_MS);
  const services = new Set<string>();
  try {
    for await (const { values } of batches) {
      for (const signal of values.map(readable)) {
        if (signal?.type === 'LevelSupported' && signal.level < level) services.add(signal.service);
      }
    }
  } finally {
    clearTimeout(timer);
  }
  return [...services].sort();
}

function readable(text: string): Signal | null {
  try {
    return decodeSignal(text);
  } catch (error) {
    if (error instanceof DecodeError) return null;
    throw error;
  }
}
