import type { Change, Current, LogRecord } from '#libs/domain';

/** All that the reconciler's core takes from its surroundings, so that a simulator can supply it. */
export interface Host {
  /** The time of day, for commits and deadlines. */
  wallMs(): number;
  /** A clock that never jumps, for silences. */
  steadyMs(): number;
  newId(): string;
  /** A decision threw or could not be stored, and was refused or parked in its stead. */
  onFault(subject: string, error: Error): void;
  /** A commit has been made, and is on its way to the log. */
  onDecoded?(text: string, record: Current<LogRecord>, changes: readonly Change[]): void;
}

export interface Settings {
  /** A restart under the same name takes over at once. */
  readonly instance: string;
  /** The region whose pools and namespaces this one follows; unset if it is the authority itself. */
  readonly authority?: string;
  readonly nodeTimeoutMs: number;
  readonly collectAfterMs: number;
}
