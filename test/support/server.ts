import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Child, describeExit, type Launch, startChild } from '../../apps/cli/src/dev/child.js';

export interface Server {
  /** `kill -9`. The data stays. */
  kill(): Promise<void>;
  /** Starts it again on the same data and port, killing it first if it still runs, and waits until it is up. */
  restart(): Promise<void>;
  /** Ends it and deletes its data. */
  stop(): Promise<void>;
}

/** Runs a real server in a temporary directory. `end` is how `stop` ends it. */
export async function startServer<Prepared extends { launch: Launch }>(
  name: string,
  end: 'kill' | 'stop',
  prepare: (place: { directory: string; logFile: string }) => Promise<Prepared>,
): Promise<Prepared & Server> {
  const root = await mkdtemp(join(tmpdir(), `drover-${name}-`));
  let current: Child | undefined;
  const kill = async (): Promise<void> => current?.kill();
  const stop = async (): Promise<void> => {
    await current?.[end]();
    await rm(root, { recursive: true, force: true, maxRetries: 10 });
  };
  try {
    const prepared = await prepare({ directory: root, logFile: join(root, `${name}.log`) });
    const restart = async (): Promise<void> => {
      await kill();
      const { exit } = await startChild(prepared.launch, { onSpawn: (child) => (current = child) });
      if (exit) throw new Error(describeExit(prepared.launch, exit));
    };
    await restart();
    return { ...prepared, kill, restart, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
