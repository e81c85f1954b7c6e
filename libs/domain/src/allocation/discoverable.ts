/**
 * Leaves out the copies of one service whose checks do not pass, unless none does: peers that must find each other
 * to become healthy still can.
 */
export function discoverable<Instance extends { readonly passing: boolean }>(copies: readonly Instance[]): Instance[] {
  const passing = copies.filter((copy) => copy.passing);
  return passing.length > 0 ? passing : [...copies];
}
