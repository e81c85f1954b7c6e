import { isUtf8 } from 'node:buffer';
import { HclError } from './errors.js';
import { Source } from './source.js';

export interface DecodedFile {
  readonly source: Source;
  /** Set when the encoding is a guess. */
  readonly warning?: string;
}

// Without a byte order mark, the zero half of the first character tells: a file starts in ASCII.
function utf16Of([first, second]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== undefined)) return 'utf-16be';
  return undefined;
}

/** Reads a file in whichever encoding an editor saved it: UTF-8, UTF-16 or Windows-1252. */
export function decodeFile(name: string, bytes: Uint8Array): DecodedFile {
  const utf16 = utf16Of(bytes);
  if (utf16 || isUtf8(bytes)) {
    const source = new Source(name, new TextDecoder(utf16).decode(bytes));
    const offset = source.text.indexOf('\0');
    if (offset < 0) return { source };
    throw new HclError({ source, offset }, 'This is not a text file in UTF-8 or UTF-16: it holds a NUL character.');
  }
  // Unless it streams, Node 20 decodes this as Latin-1.
  const text = new TextDecoder('windows-1252').decode(bytes, { stream: true });
  return {
    source: new Source(name, text.replace(/^ï»¿/, '')),
    warning: `${name} is not UTF-8, and was read as Windows-1252. If that is wrong, save it as UTF-8.`,
  };
}
