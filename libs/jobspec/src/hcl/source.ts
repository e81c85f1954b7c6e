/** A text, and the name by which errors refer to it. */
export class Source {
  readonly text: string;
  private lineStarts: number[] | undefined;

  constructor(
    readonly name: string,
    text: string,
  ) {
    // Editors leave byte order marks, DOS a Ctrl-Z at the end, and old Macs end lines with CR alone.
    const bare = text.replace(/^\uFEFF+/, '');
    const ended = bare.endsWith('\x1A') ? bare.slice(0, -1) : bare;
    this.text = ended.includes('\n') ? ended : ended.replaceAll('\r', '\n');
  }

  /** Both count from 1. */
  locate(offset: number): { line: number; column: number } {
    const starts = (this.lineStarts ??= this.findLineStarts());
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  private findLineStarts(): number[] {
    const starts = [0];
    for (let end = this.text.indexOf('\n'); end >= 0; end = this.text.indexOf('\n', end + 1)) starts.push(end + 1);
    return starts;
  }
}

export interface Position {
  readonly source: Source;
  readonly offset: number;
}

export function describePosition({ source, offset }: Position): string {
  const { line, column } = source.locate(offset);
  return `${source.name}:${line}:${column}`;
}
