function bullets(lines: readonly string[]): string {
  return lines.map((line) => `\n* ${line}`).join('');
}

export function formatErrors(errors: readonly string[]): string {
  return `${errors.length} error(s) occurred:${bullets(errors)}`;
}

/** The `Warnings` text of an answer, which the CLI prints as it is. Empty for none. */
export function formatWarnings(warnings: readonly string[]): string {
  if (warnings.length === 0) return '';
  return `${warnings.length} ${warnings.length === 1 ? 'warning' : 'warnings'}:\n${bullets(warnings)}`;
}

/** Enough of a name to find it by, so that a huge input cannot make a huger answer. */
const MAX_QUOTED_LENGTH = 160;

/** A user's text inside a message: in quotes, on one line and of bounded length. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text);
}
