function matchesGlob(pattern: string, text: string): boolean {
  if (!pattern.includes('*')) return pattern === text;
  const [prefix = '', ...middle] = pattern.split('*');
  const suffix = middle.pop() ?? '';
  if (!text.startsWith(prefix)) return false;
  // The leftmost match of each part leaves the most room for the rest, so there is no backtracking.
  let position = prefix.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - suffix.length >= position && text.endsWith(suffix);
}

/** Whether any of the patterns, in which `*` stands for any text, matches the whole name. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matchesGlob(pattern, name));
}
