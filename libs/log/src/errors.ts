export { asError } from '#libs/errors';

/** The log cannot be reached just now. Nothing was changed. */
export class LogUnavailable extends Error {
  override readonly name = 'LogUnavailable';
}

/** A command was sent and no answer came. */
export class OutcomeUnknown extends Error {
  override readonly name = 'OutcomeUnknown';
}

/** A command was not sent, because too many others await their answers. */
export class TooManyCommands extends Error {
  override readonly name = 'TooManyCommands';
}

/** A topic no longer holds what its reader has read, or was about to. */
export class RecordsLost extends Error {
  override readonly name = 'RecordsLost';
}

/** A file of the log is missing, or is not what was written. */
export class LogDamaged extends Error {
  override readonly name = 'LogDamaged';
}
