import { Flag } from './flag.js';
import { apiAddresses, Expected, matching, type Parse } from './values.js';

export const DEFAULT_REGION = 'global';

export interface RegionFlags {
  readonly region: string;
  readonly authoritativeRegion?: string;
  readonly peer?: [region: string, url: string][];
}

export interface Federation {
  readonly authoritativeRegion: string;
  readonly peers: ReadonlyMap<string, string>;
}

/** It goes into topic names, whose parts have dots between them. */
const regionName = matching(/^[a-z\d][\w-]{0,62}$/i, 'a name of 1 to 63 letters, digits, - or _, such as eu-west');

const peer: Parse<[string, string][]> = (text) => {
  const [, name = '', url = ''] = /^([^=]*)=([^,]*)$/.exec(text) ?? [];
  try {
    return apiAddresses(url).map((address) => [regionName(name), address]);
  } catch {
    throw new Expected('REGION=URL, such as eu-west=http://127.0.0.1:4747');
  }
};

export const regionFlags = [
  new Flag('--region <name>', 'the region that this belongs to', regionName, { fallback: DEFAULT_REGION }),
  new Flag('--authoritative-region <name>', 'where pools and namespaces are kept; --region unless given', regionName),
  new Flag('--peer <region=url>', "another region's API; repeat it for more", peer, { repeatable: true }),
];

/** For what talks to peers. A region may be among its own peers, so that all regions can be given one list. */
export function federationOf({ region, authoritativeRegion = region, peer = [] }: RegionFlags): Federation {
  const peers = new Map<string, string>();
  for (const [name, url] of peer) {
    if ((peers.get(name) ?? url) !== url) throw new Error(`--peer gives the region "${name}" two URLs. Give it one.`);
    if (name !== region) peers.set(name, url);
  }
  if (authoritativeRegion !== region && !peers.has(authoritativeRegion)) {
    throw new Error(
      `The region "${region}" follows "${authoritativeRegion}", and needs its address: add --peer ${authoritativeRegion}=URL.`,
    );
  }
  return { authoritativeRegion, peers };
}
