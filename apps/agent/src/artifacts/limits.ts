import type { TreeLimits } from '../disk/tree-writer.js';

export interface ArtifactLimits extends TreeLimits {
  readonly maxRedirects: number;
  /** For the whole of one artifact. */
  readonly timeoutMs: number;
  /** How long a server may send nothing. */
  readonly silenceMs: number;
}

/** Size and time are Nomad's defaults, so that what it fetches is fetched here. A runtime's tree has some 10,000 files. */
export const ARTIFACT_LIMITS: ArtifactLimits = {
  maxBytes: 100 * 1024 ** 3,
  maxEntries: 100_000,
  maxRedirects: 10,
  timeoutMs: 30 * 60_000,
  silenceMs: 60_000,
};

/** What every step of one download goes by. */
export interface Fetching {
  readonly headers: Readonly<Record<string, string>>;
  /** Certificates and SSH host keys go unchecked. */
  readonly insecure: boolean;
  readonly limits: ArtifactLimits;
  readonly abort: AbortSignal;
  readonly isForbidden: (address: string) => boolean;
}
