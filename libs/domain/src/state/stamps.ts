import type { Moment } from './state.js';

interface Indexes {
  readonly createIndex: number;
  readonly modifyIndex: number;
}

interface Stamps extends Indexes {
  readonly createTimeMs: number;
  readonly modifyTimeMs: number;
}

/** For a row that is written at this moment, in place of `before` if there was one. */
export function indexesAt(at: Moment, before?: Indexes): Indexes {
  return { createIndex: before?.createIndex ?? at.index, modifyIndex: at.index };
}

export function stampsAt(at: Moment, before?: Stamps): Stamps {
  return { createTimeMs: before?.createTimeMs ?? at.timeMs, modifyTimeMs: at.timeMs, ...indexesAt(at, before) };
}

/** Not by a spread: V8 gives each object that adds to one a hidden class of its own, which slows all that read it. */
export function stamped<Fields extends object>(fields: Fields, at: Moment, before?: Stamps): Fields & Stamps {
  return Object.assign({}, fields, stampsAt(at, before));
}

/** For a busy row. It keeps the hidden class that `Object.assign` gave it, where a spread would make the rules compile again. */
export function patched<Row extends object>(row: Row, patch: Partial<Row>): Row {
  return Object.assign({}, row, patch);
}
