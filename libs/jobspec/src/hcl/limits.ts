/** Four times the largest job that a region stores, which leaves room for comments and indentation. */
export const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
/** Expressions, labels and blocks in a file: four times the values that a job may hold. Bounds the time to parse. */
export const MAX_TERMS = 200_000;
/** Of blocks, brackets and templates in a file, and of collections in a value. Whatever walks them recurses. */
export const MAX_NESTING = 64;
/** Long chains of operators, or of locals that refer ahead, recurse without nesting in the text. */
export const MAX_EVALUATION_DEPTH = 400;
/** Of one value, as `sizeOf` counts. Values share their parts, so ten lines can describe gigabytes. */
export const MAX_VALUE_SIZE = 4 * 1024 * 1024;
/** Hash tables degrade on very long keys. */
export const MAX_KEY_LENGTH = 4096;
/** A step is about one expression. This many take under a second, which a server can spare. */
export const MAX_STEPS = 2_000_000;
/** Handling this much of a value's size counts as a step. */
export const SIZE_PER_STEP = 16;
