export const EXIT = {
  done: 0,
  failed: 1,
  /** Nomad's, for an allocation that found no node. */
  unplaced: 2,
  notSafe: 3,
  /** As a shell reports SIGINT and SIGPIPE. */
  interrupted: 130,
  readerLeft: 141,
} as const;

/** A change was not made, because its preview objects and nobody accepted the risk. */
export class NotSafe extends Error {}
