// What the task runner knows of a driver.
import type { Readable, Writable } from 'node:stream';
import type { DriverContext, TaskSpec } from '#libs/domain';
import type { RunFiles } from '../process/run-files.js';
import type { RunHandle } from './handle.js';

/** Where a run keeps what outlives the agent. */
export interface RunPlace {
  readonly files: RunFiles;
  /** The logs' path, less `.stdout.N`. */
  readonly logPrefix: string;
}

export interface StartRequest extends RunPlace {
  readonly context: DriverContext;
  /** Ends a long preparation, such as a pull. */
  readonly abort: AbortSignal;
  /** Tells the user what takes long. */
  readonly note: (message: string) => void;
  /** Called before the group's network is made. Whatever of the group runs then is in one that was lost. */
  readonly beforeNewNetwork: () => Promise<void>;
}

export interface Exit {
  /** As a shell gives it: 128 plus the number of the signal, if one ended the task. Undefined if it is unknown. */
  readonly status: number | undefined;
  readonly oomKilled: boolean;
}

export interface TerminalSize {
  readonly rows: number;
  readonly columns: number;
}

export interface ExecRequest {
  readonly context: DriverContext;
  /** The program and its arguments, taken as they are. */
  readonly command: readonly string[];
  /** With a terminal, all output comes on `stdout`. */
  readonly terminal?: TerminalSize;
  /** Kills the command. */
  readonly abort: AbortSignal;
}

/** A further command in a running task. Both outputs must be read, or it may block. */
export interface Execution {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Its exit status, once its output has ended. Rejects if it was aborted. */
  readonly exited: Promise<number>;
  resize(size: TerminalSize): Promise<void>;
}

/** CPU times are totals, so a rate takes two samples. */
export interface Usage {
  readonly memoryBytes: number;
  readonly cpuUserMs: number;
  readonly cpuSystemMs: number;
}

/** One run of a task, whether this agent started it or an earlier one did. Every wait ends with its `abort` signal. */
export interface TaskRun {
  readonly handle: RunHandle;
  isRunning(): Promise<boolean>;
  /** Waits until the command has been started, or never will be, and says which. */
  hasStarted(abort: AbortSignal): Promise<boolean>;
  /** Waits until the command itself has ended. What it started may live on. */
  exited(abort: AbortSignal): Promise<void>;
  /** Known once `exited` or `gone` has resolved, or `isRunning` has said no, and until the next run is held. */
  exit(): Exit;
  signalCommand(signal: string): Promise<void>;
  /** Asks all of it to end. */
  signalTree(signal: string): Promise<void>;
  /** Waits until nothing is left and the logs are whole, and kills whatever still runs at `killAtMs`. */
  gone(killAtMs: number, abort: AbortSignal): Promise<void>;
  setLogLimits(limits: TaskSpec['LogConfig']): void;
  /** Its address in its own network, or in its group's. Undefined if it uses the host's. */
  insideAddress(): Promise<string | undefined>;
  exec(request: ExecRequest): Promise<Execution>;
  /** Undefined once it has ended. */
  stats(): Promise<Usage | undefined>;
}

/** A run that starts only on the word, so that its handle can be stored first. */
export interface HeldRun {
  readonly run: TaskRun;
  /** Resolves once the command has started. Otherwise it clears the run away, and throws the cause. */
  release(abort: AbortSignal): Promise<void>;
  /** It will never start. Never throws. */
  cancel(): Promise<void>;
}

/** A failure to start that may not happen again, such as a pull's. The restart policy applies to it. */
export class PassingError extends Error {}

/** The network namespace that the tasks of a group share. */
export interface SharedNetwork {
  readonly address: string;
  readonly hostname: string;
  /** A process in it, if the agent can see one. */
  readonly pid: number | undefined;
  /** The container that holds it, in a group with a docker task. */
  readonly containerId: string | undefined;
}

export interface Driver {
  /** For the node's profile, besides `driver.<name>`. */
  readonly attributes: Readonly<Record<string, string>>;
  /** Erases the files of the last run. Throws, naming the cause, if the task cannot start. */
  hold(request: StartRequest, network: SharedNetwork | undefined): Promise<HeldRun>;
}
