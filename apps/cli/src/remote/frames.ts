/** Cuts a stream of JSON objects apart. Some routes end each with a newline, and others with nothing. */
export class FrameSplitter {
  private readonly decoder = new TextDecoder();
  private depth = 0;
  private inString = false;
  private isEscaped = false;
  /** The start of the next object. */
  pending = '';

  /** The objects that these bytes complete, as text. */
  take(bytes: Buffer): string[] {
    const text = this.decoder.decode(bytes, { stream: true });
    const frames: string[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      if (!this.endsAt(text[at])) continue;
      frames.push(this.pending + text.slice(start, at + 1));
      this.pending = '';
      start = at + 1;
    }
    this.pending += text.slice(start);
    return frames;
  }

  private endsAt(character: string | undefined): boolean {
    if (this.isEscaped) this.isEscaped = false;
    else if (character === '"') this.inString = !this.inString;
    else if (this.inString) this.isEscaped = character === '\\';
    else if (character === '{') this.depth++;
    else if (character === '}') return --this.depth === 0;
    return false;
  }
}
