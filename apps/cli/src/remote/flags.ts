import { Flag } from '../flags/flag.js';
import { Remote } from './remote.js';

const DEFAULT_ADDRESS = 'http://127.0.0.1:4646';
const asGiven = (text: string): string => text;

export interface RemoteFlags {
  readonly address?: string;
  readonly token?: string;
  readonly region?: string;
}

/** For the commands that are clients of a running Drover. */
export const remoteFlags = [
  new Flag('--address <url>', `the API; else DROVER_ADDR, NOMAD_ADDR or ${DEFAULT_ADDRESS}`, asGiven),
  new Flag('--token <secret>', 'the access token; else NOMAD_TOKEN', asGiven, { secret: true }),
  new Flag('--region <name>', "the region; else NOMAD_REGION, or the API's own", asGiven),
];

export function remoteOf({ address, token, region }: RemoteFlags, environment = process.env): Remote {
  return new Remote({
    address: address || environment.DROVER_ADDR || environment.NOMAD_ADDR || DEFAULT_ADDRESS,
    token: token || environment.NOMAD_TOKEN,
    region: region || environment.NOMAD_REGION,
  });
}
