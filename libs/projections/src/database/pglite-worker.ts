// Runs PGlite off the main thread, and speaks the Postgres wire protocol over the message port.
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

if (!parentPort) throw new Error('This module runs only as a worker');
const port = parentPort;
/** Reads wait while a start after a crash replays this much. Postgres's own 1 GB takes five seconds. */
const MAX_WAL_SIZE = '256MB';
const startParams = [...PGlite.defaultStartParams, '-c', `max_wal_size=${MAX_WAL_SIZE}`];
const database = await PGlite.create({ dataDir: workerData as string, startParams });

async function handle(message: Uint8Array | 'close'): Promise<void> {
  if (message === 'close') {
    await database.close();
    port.close();
    return;
  }
  const parts: Uint8Array[] = [];
  await database.execProtocolRawStream(message, { onRawData: (data) => parts.push(data.slice()) });
  if (parts.length > 0) port.postMessage(Buffer.concat(parts));
}

let previous = Promise.resolve();
port.on('message', (message: Uint8Array | 'close') => {
  // A rejection ends the worker, and its owner starts another.
  previous = previous.then(() => handle(message));
});
port.postMessage('ready');
