import { Flag } from '../flags/flag.js';
import { clientTlsFlags, clientTlsOf, type ClientTlsFlags } from '../flags/tls.js';
import { Remote } from './remote.js';

const DEFAULT_ADDRESS = 'http://127.0.0.1:4646';
const asGiven = (text: string): string => text;

export interface RemoteFlags extends ClientTlsFlags {
  readonly address?: string;
  readonly token?: string;
  readonly region?: string;
}

/** For the commands that are clients of a running Drover. */
export const remoteFlags = [
  new Flag('--address <url>', `the API; else DROVER_ADDR, NOMAD_ADDR or ${DEFAULT_ADDRESS}`, asGiven),
  new Flag('--token <secret>', 'the access token; else NOMAD_TOKEN', asGiven, { secret: true }),
  new Flag('--region <name>', "the region; else NOMAD_REGION, or the API's own", asGiven),
  ...clientTlsFlags,
];

export interface ConnectionFlags extends RemoteFlags {
  readonly namespace?: string;
}

/** For those that act in a namespace. */
export const connectionFlags = [
  new Flag('--namespace <name>', 'the namespace, or * for all; else default', asGiven, {
    aliases: ['NOMAD_NAMESPACE'],
  }),
  ...remoteFlags,
];

export function remoteOf(flags: RemoteFlags, environment = process.env): Remote {
  const { token, region } = flags;
  const address = flags.address || environment.DROVER_ADDR || environment.NOMAD_ADDR || DEFAULT_ADDRESS;
  return new Remote({
    address,
    tls: clientTlsOf(flags, [address]),
    token: token || environment.NOMAD_TOKEN,
    region: region || environment.NOMAD_REGION,
  });
}
