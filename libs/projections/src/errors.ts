export { messageOf } from '#libs/errors';

/** The database failed or could not be reached. Trying again may work. */
export class DatabaseFailure extends Error {
  override readonly name = 'DatabaseFailure';
}

/** A read cannot be answered now. The message says why. */
export class ProjectionUnavailable extends Error {
  override readonly name = 'ProjectionUnavailable';
}

/** The database does not belong to this log or this release. Only an operator can say which is right. */
export class ProjectionMismatch extends Error {
  override readonly name = 'ProjectionMismatch';
}

export class TooManyReads extends Error {
  override readonly name = 'TooManyReads';
}
