import { aligned } from './layout.js';
import { drawn, isTerminal, lineWidth, narration, printLines, warn } from './output.js';
import { bold, cyan, dim, green, joined, red, render, widthOf, wrap, yellow, type Text } from './text.js';
import { duration, timeOfDay } from './words.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;
const USUAL_HEIGHT = 24;

/** In the order in which rows get the room on a screen that is too small for all. */
const STATES = ['bad', 'busy', 'waiting', 'done'] as const;
export type RowState = (typeof STATES)[number];

export interface Row {
  /** The same from one view to the next. */
  readonly key: string;
  readonly state: RowState;
  readonly cells: readonly Text[];
}

/** How something long stands now. */
export interface View {
  readonly headline: Text;
  readonly rows: readonly Row[];
  /** Lines below the rows. */
  readonly notes?: readonly Text[];
}

export interface Progress {
  show(view: View): void;
  /** Says why the view is out of date, until the next one. */
  stall(reason: string): void;
  /** Leaves the last view behind. */
  close(): void;
}

function rowLines(rows: readonly Row[], busyMark = '…'): Text[] {
  const marks = { bad: red('✗'), busy: cyan(busyMark), waiting: dim('·'), done: green('✓') };
  return aligned(
    rows.map(({ state, cells: [first = '', ...rest] }) => [[marks[state], ' ', first], ...rest]),
    2,
  );
}

/** A view that does not move. */
export function still({ headline, rows, notes = [] }: View): Text[] {
  return [bold(headline), ...rowLines(rows), ...notes];
}

/** For a pipe or a log: a line with the time whenever something has changed. */
class PlainProgress implements Progress {
  private shown = new Map<string, string>();
  private stalled = false;

  show({ headline, rows, notes = [] }: View): void {
    const head = ['headline', render(headline)] as const;
    const body = rows.map(({ key, cells }) => [`row ${key}`, render(['  ', joined(cells, '  ')])] as const);
    const lines = new Map([
      // After the first time it sums the rows up, so that a log ends with the outcome.
      ...(this.shown.size === 0 ? [head, ...body] : [...body, head]),
      ...notes.map((note) => [`note ${render(note)}`, render(note)] as const),
    ]);
    const changed = [...lines].filter(([key, line]) => this.shown.get(key) !== line);
    printLines(changed.map(([, line]) => `${timeOfDay()} ${line}`));
    this.shown = lines;
    this.stalled = false;
  }

  stall(reason: string): void {
    if (!this.stalled) warn(`${timeOfDay()} ${reason}`);
    this.stalled = true;
  }

  close(): void {}
}

/** For a terminal: the view is drawn over the one before. */
class LiveProgress implements Progress {
  private readonly stream = narration();
  private readonly startedMs = performance.now();
  private readonly timer = setInterval(() => this.draw(), FRAME_MS);
  private view: View | undefined;
  private stalled = '';
  private drawnWidths: number[] = [];

  show(view: View): void {
    this.view = view;
    this.stalled = '';
    this.draw();
  }

  stall(reason: string): void {
    this.stalled = reason;
  }

  close(): void {
    clearInterval(this.timer);
    if (this.view) this.replace(still(this.view));
  }

  private draw(): void {
    if (!this.view) return;
    // The cursor cannot go back above the screen's top.
    const height = (this.stream.rows || USUAL_HEIGHT) - 1;
    let count = Math.min(this.view.rows.length, height);
    let lines = this.frame(this.view, count);
    while (lines.length > height && count > 0) {
      count -= Math.min(count, Math.ceil((lines.length - height) / 4));
      lines = this.frame(this.view, count);
    }
    this.replace(lines.slice(0, height));
  }

  private frame({ headline, rows, notes = [] }: View, count: number): Text[] {
    const elapsedMs = performance.now() - this.startedMs;
    const kept = new Set(STATES.flatMap((state) => rows.filter((row) => row.state === state)).slice(0, count));
    return [
      [bold(headline), dim('  ', duration(elapsedMs - (elapsedMs % 1000)))],
      ...rowLines(
        rows.filter((row) => kept.has(row)),
        SPINNER[Math.floor(elapsedMs / FRAME_MS) % SPINNER.length],
      ),
      ...(count < rows.length ? [dim(`    and ${rows.length - count} more`)] : []),
      ...notes,
      ...(this.stalled ? [yellow(this.stalled)] : []),
    ].flatMap((line) => wrap(line, lineWidth()));
  }

  private replace(lines: readonly Text[]): void {
    // A window that has been made narrower has broken the old lines.
    const up = this.drawnWidths.reduce((sum, width) => sum + Math.max(Math.ceil(width / lineWidth()), 1), 0);
    this.stream.write(`${up > 0 ? `\r\u001b[${up}A\u001b[J` : ''}${drawn(lines, this.stream)}`);
    this.drawnWidths = lines.map(widthOf);
  }
}

export function startProgress(): Progress {
  return isTerminal(narration()) ? new LiveProgress() : new PlainProgress();
}
