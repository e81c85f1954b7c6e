/** `KEY=VALUE` words. The error names a word by its place, since it may be a secret. */
export function pairsOf(words: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    words.map((word, at) => {
      const equals = word.indexOf('=');
      if (equals < 1) throw new Error(`Pair ${at + 1} must be KEY=VALUE.`);
      return [word.slice(0, equals), word.slice(equals + 1)];
    }),
  );
}

export function wholeNumber(text: string, what: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Error(`${what} must be a whole number, not ${JSON.stringify(text)}.`);
}
