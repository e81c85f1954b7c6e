import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { decode } from '#libs/domain';
import { messageOf } from '#libs/errors';
import { identify } from './process-identity.js';

const RETRY_MS = 1000;

const port = z.int().min(1).max(65_535);

const recordSchema = z.object({
  stack: z.enum(['embedded', 'kafka']).optional(),
  /** Of dev itself; absent after it has stopped. */
  pid: z.int().optional(),
  url: z.string().optional(),
  ports: z.object({ api: port, kafka: port, kafkaController: port, postgres: port }).partial(),
  brokers: z.array(z.string()).optional(),
  databaseUrl: z.string().optional(),
  /** Dev's children by name: kafka, postgres, api, reconciler, drainer, provisioner, node-1 and so on. */
  processes: z.record(z.string(), z.object({ pid: z.int().min(2), started: z.string() })),
  /** Whether this run has finished starting, and whether any run has. */
  ready: z.boolean(),
  everReady: z.boolean(),
});

export type DevState = z.infer<typeof recordSchema>;

const NEW: DevState = { ports: {}, processes: {}, ready: false, everReady: false };

/** Reads `dev.json` of a data directory. Throws if it is damaged. */
export function readDevState(dataDir: string): DevState {
  const file = join(dataDir, 'dev.json');
  return existsSync(file) ? decode(recordSchema, readFileSync(file, 'utf8')) : NEW;
}

/** `dev.json`, kept current: for people and tests to read, and for the next start to find what this one left. */
export class DevRecord {
  state: DevState;
  private retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly dataDir: string,
    private readonly say: (line: string) => void,
  ) {
    try {
      this.state = readDevState(dataDir);
    } catch {
      say('dev.json is damaged and will be written anew. It holds no cluster data.');
      this.state = { ...NEW, everReady: true };
    }
  }

  /** Synchronous, so that a kill can hardly fall between starting a child and recording it. */
  update(change: Partial<DevState>): void {
    this.state = { ...this.state, ...change };
    const file = join(this.dataDir, 'dev.json');
    writeFileSync(`${file}.new`, `${JSON.stringify(this.state, null, 2)}\n`, { mode: 0o600 }); // It holds a password.
    renameSync(`${file}.new`, file);
    clearInterval(this.retry);
    this.retry = undefined;
  }

  /** For a cluster that is running, which a full disk must not end. */
  updateWhenPossible(change: Partial<DevState>): void {
    try {
      this.update(change);
    } catch (error) {
      if (this.retry) return;
      this.say(`Cannot write dev.json, and will keep trying: ${messageOf(error)}`);
      this.retry = setInterval(() => this.updateWhenPossible({}), RETRY_MS).unref();
    }
  }

  setProcess(name: string, pid: number | undefined): void {
    const { [name]: _earlier, ...others } = this.state.processes;
    const identity = pid === undefined ? undefined : identify(pid);
    this.updateWhenPossible({ processes: identity ? { ...others, [name]: identity } : others });
  }
}
