import type { Call } from '#libs/client';

const CALL_TIMEOUT_MS = 30_000;
/** A restart is answered when the task runs again, which takes its shutdown delay and up to its kill timeout. */
const RESTART_TIMEOUT_MS = 3_600_000;

/** A call, and where it is to go. */
export interface Errand {
  readonly nodeId: string;
  readonly allocId: string;
  readonly call: Call;
}

export function timeoutMsOf(call: Call): number {
  return call.method === 'restart' ? RESTART_TIMEOUT_MS : CALL_TIMEOUT_MS;
}
