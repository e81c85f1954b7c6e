/** FNV-1a, then a mix, since ids that differ only at their ends would otherwise rank alike for every key. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/** Rendezvous hashing: one key keeps its choice while those copies last, and different keys spread over all of them. */
export function chooseCopies<Copy extends { readonly id: string }>(
  copies: readonly Copy[],
  count: number,
  key: string,
): Copy[] {
  const seed = hashOf(key);
  return copies
    .map((copy) => ({ copy, rank: hashOf(`${seed} ${copy.id}`) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, Math.max(count, 0))
    .map(({ copy }) => copy);
}
