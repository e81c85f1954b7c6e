import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIPv6 } from 'node:net';
import type { Fetching } from './limits.js';

/** Where clouds hand a machine its credentials: the link-local ranges, and Amazon's and Alibaba's other addresses. */
const METADATA = new BlockList();
METADATA.addSubnet('169.254.0.0', 16);
METADATA.addSubnet('fe80::', 10, 'ipv6');
METADATA.addSubnet('fd00:ec2::', 32, 'ipv6');
METADATA.addAddress('100.100.100.200');

export function isMetadataAddress(address: string): boolean {
  return METADATA.check(address.replace(/%.*/, ''), isIPv6(address) ? 'ipv6' : 'ipv4');
}

/** The addresses of a URL's host. Connect to these, since a second look-up could answer otherwise. */
export async function allowedAddresses(host: string, { isForbidden }: Fetching): Promise<LookupAddress[]> {
  const found = await lookup(host.replace(/^\[|\]$/g, ''), { all: true });
  const forbidden = found.find(({ address }) => isForbidden(address));
  if (forbidden)
    throw new Error(`${forbidden.address} is a link-local or metadata address, which no artifact may come from`);
  return found;
}
