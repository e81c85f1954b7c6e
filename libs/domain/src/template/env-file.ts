// The output of a template with `env = true`.

const NAME = /[ \t]*(?:export[ \t]+)?([A-Za-z_][\w./-]*)[ \t]*=/y;
const BLANK = /[ \t\r]*(?:#[^\n]*)?(?:\n|$)/y;
/** Quoted text, a comment, the end of the line, or any other character. */
const PIECE = /"([^"\\]*(?:\\.[^"\\]*)*)"|'([^']*)'|(#[^\n]*)|\n|$|[^"'#\n]+|./sy;
const ESCAPES = new Map(
  Object.entries({ n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '"': '"', '\\': '\\', '/': '/' }),
);

class Unreadable extends Error {}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** JSON's escapes, so that `toJSON` quotes any value. */
function unescaped(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/gs, (_, code: string) => {
    const character = code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : ESCAPES.get(code);
    if (character === undefined) throw new Unreadable('has an unknown escape between double quotes');
    return character;
  });
}

function readValue(text: string, start: number): { value: string; end: number } {
  let value = '';
  /** Space counts only between other pieces. */
  let space = '';
  for (let at = start, isFirst = true; ;) {
    const [piece = '', doubleQuoted, singleQuoted, comment] = matchAt(PIECE, text, at) ?? [];
    at += piece.length;
    if (piece === '' || piece === '\n') return { value, end: at };
    if (piece === '"' || piece === "'") throw new Unreadable('has an unmatched quote; pass the value through toJSON');
    if (comment !== undefined) continue;
    const quoted = doubleQuoted === undefined ? singleQuoted : unescaped(doubleQuoted);
    const bare = isFirst ? piece.trimStart() : piece;
    if (bare === '') continue;
    value += space + (quoted ?? bare.trimEnd());
    space = quoted === undefined ? bare.slice(bare.trimEnd().length) : '';
    isFirst = false;
  }
}

/** Lines of `NAME=value`, or why they are not. The reason gives a line's number and never its text, which may be secret. */
export function parseEnvFile(text: string): Map<string, string> | string {
  const variables = new Map<string, string>();
  let at = 0;
  try {
    while (at < text.length) {
      const [blank] = matchAt(BLANK, text, at) ?? [];
      if (blank) {
        at += blank.length;
        continue;
      }
      const [head, name] = matchAt(NAME, text, at) ?? [];
      if (!head || !name) throw new Unreadable('is not NAME=value');
      const { value, end } = readValue(text, at + head.length);
      if (value.includes('\0')) throw new Unreadable('has a NUL character');
      variables.set(name, value);
      at = end;
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return `line ${text.slice(0, at).split('\n').length} of the output ${error.message}`;
  }
  return variables;
}
