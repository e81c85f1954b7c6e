/** What has a history of its own. */
export const KINDS: readonly string[] = ['job', 'node', 'pool', 'alloc'];
