import { StringDecoder } from 'node:string_decoder';
import { roomIn } from './output.js';
import { escaped } from './text.js';

const ESCAPE = '\u001b';
const COLOURS = new RegExp(`${ESCAPE}\\[[\\d;]{0,64}m`, 'g');
/** What may become a colour or a CRLF once the next piece has come. */
const UNFINISHED = new RegExp(`(${ESCAPE}(\\[[\\d;]{0,64})?|\r)$`);

/** Passes a task's or a user's bytes on: exactly into a pipe, and to a terminal as plain text, unless `raw`. */
export class ByteWriter {
  private readonly decoder = new StringDecoder();
  private held = '';

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly raw = false,
  ) {}

  async write(bytes: Buffer): Promise<void> {
    this.stream.write(this.raw || !this.stream.isTTY ? bytes : this.plain(bytes));
    await roomIn(this.stream);
  }

  end(): void {
    this.stream.write(escaped(this.held + this.decoder.end()));
  }

  private plain(bytes: Buffer): string {
    const text = this.held + this.decoder.write(bytes);
    this.held = UNFINISHED.exec(text)?.[0] ?? '';
    const whole = text.slice(0, text.length - this.held.length);
    return escaped(whole.replace(COLOURS, '').replaceAll('\r\n', '\n'), '\n\t');
  }
}

export async function printBytes(source: AsyncIterable<Buffer> | Iterable<Buffer>, raw = false): Promise<void> {
  const writer = new ByteWriter(process.stdout, raw);
  for await (const bytes of source) await writer.write(bytes);
  writer.end();
}

/** A stored file or value. On a terminal it ends its last line. */
export function printDocument(text: string): Promise<void> {
  return printBytes([Buffer.from(process.stdout.isTTY && !text.endsWith('\n') ? `${text}\n` : text)]);
}
