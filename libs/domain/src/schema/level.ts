/** Of a log that has never been upgraded, and of every version that names no level. */
export const FIRST_LEVEL = 1;

/** The newest format level that this build reads and writes. The first new version after a release raises it. */
export const FORMAT_LEVEL: number = 1;
