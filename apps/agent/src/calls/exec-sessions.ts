import { EXEC_LEASE_MS, refuseCall, type CallOf, type Outcome } from '#libs/client';
import { messageOf } from '#libs/errors';
import type { TaskRunner } from '../allocation/task-runner.js';
import { ExecSession } from './exec-session.js';

/** Each keeps up to two of the node's open calls busy, and the rest are left for logs. */
const MAX_SESSIONS = 64;
const ENDED = refuseCall('not-found', 'The command was killed: its agent has stopped, or lost touch with the client');

interface Leased {
  session?: ExecSession;
  readonly lease: NodeJS.Timeout;
  readonly end: () => void;
}

/** The commands that users run in this node's tasks. They outlive a connection to the API, but not their lease. */
export class ExecSessions {
  private readonly sessions = new Map<string, Leased>();

  constructor(private readonly leaseMs = EXEC_LEASE_MS) {}

  async start(task: TaskRunner, { execId, command, terminal }: CallOf<'startExec'>): Promise<Outcome> {
    const { run, context, host } = task;
    if (!run || !task.isUp) return refuseCall('conflict', `task ${JSON.stringify(task.name)} is not running`);
    if (this.sessions.has(execId)) return refuseCall('conflict', 'The command has been started already');
    if (this.sessions.size >= MAX_SESSIONS) return refuseCall('busy', `The node already runs ${MAX_SESSIONS} commands`);

    const killing = new AbortController();
    const closing = host.wakeup.abort;
    const end = (): void => {
      clearTimeout(leased.lease);
      closing.removeEventListener('abort', end);
      this.sessions.delete(execId);
      killing.abort();
    };
    const leased: Leased = { lease: setTimeout(end, this.leaseMs).unref(), end };
    closing.addEventListener('abort', end);
    this.sessions.set(execId, leased);
    try {
      const execution = await run.exec({ context, command, terminal: terminal ?? undefined, abort: killing.signal });
      leased.session = new ExecSession(execution, killing.signal);
      return { kind: 'done' };
    } catch (error) {
      end();
      return refuseCall('invalid', `Cannot run the command: ${messageOf(error)}`);
    }
  }

  async answer(call: CallOf<'readExec' | 'writeExec' | 'endExec'>): Promise<Outcome> {
    const leased = this.sessions.get(call.execId);
    if (call.method === 'endExec') {
      leased?.end();
      return { kind: 'done' };
    }
    if (!leased?.session) return ENDED;
    leased.lease.refresh();
    const { session } = leased;
    return (call.method === 'readExec' ? session.read() : session.write(call)).catch(() => ENDED);
  }
}
