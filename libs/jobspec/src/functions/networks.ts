import { asInteger } from '../hcl/convert.js';
import { Problem, quote } from '../hcl/errors.js';
import { Sequence, type Value } from '../hcl/value.js';
import { define, type Arguments, type FunctionTable } from './define.js';
import { ipaddr } from './libraries.js';

const ADDRESS_STEPS = 50;
const MAX_CIDR_LENGTH = 64;

interface Network {
  readonly first: bigint;
  /** Of an address: 32 or 128. */
  readonly bits: number;
  readonly prefix: number;
}

function addressCount({ bits, prefix }: Network): bigint {
  return 1n << BigInt(bits - prefix);
}

function networkOf(args: Arguments): Network {
  args.budget.spend(ADDRESS_STEPS * args.values.length);
  const text = args.text(0);
  const isValid =
    text.length <= MAX_CIDR_LENGTH &&
    (ipaddr().IPv4.isValidCIDRFourPartDecimal(text) || ipaddr().IPv6.isValidCIDR(text));
  if (!isValid) throw new Problem(`${quote(text)} is not a network such as "10.0.0.0/16"`);
  const [address, prefix] = ipaddr().parseCIDR(text);
  const bytes = Buffer.from(address.toByteArray());
  const network = { first: BigInt(`0x${bytes.toString('hex')}`), bits: bytes.length * 8, prefix };
  return { ...network, first: network.first - (network.first % addressCount(network)) };
}

function formatAddress(address: bigint, bits: number): string {
  return ipaddr()
    .fromByteArray([...Buffer.from(address.toString(16).padStart(bits / 4, '0'), 'hex')])
    .toString();
}

/** The subnet with `newBits` more in its prefix that has this number. */
function subnet(network: Network, newBits: number, number: bigint): string {
  const prefix = network.prefix + newBits;
  if (number < 0n || number >= 1n << BigInt(newBits)) {
    throw new Problem(`a /${network.prefix} network has no room for /${prefix} number ${number}`);
  }
  return `${formatAddress(network.first + number * addressCount({ ...network, prefix }), network.bits)}/${prefix}`;
}

function host(args: Arguments): string {
  const [network, number] = [networkOf(args), args.as(1, asInteger)];
  const offset = number < 0n ? addressCount(network) + number : number;
  if (offset < 0n || offset >= addressCount(network))
    throw new Problem(`a /${network.prefix} network has no host ${number}`);
  return formatAddress(network.first + offset, network.bits);
}

function consecutiveSubnets(args: Arguments): Value {
  const network = networkOf(args);
  let used = 0n;
  const subnets = args.values.slice(1).map((_, index) => {
    const newBits = args.whole(index + 1, 1, network.bits - network.prefix);
    const size = addressCount(network) >> BigInt(newBits);
    const number = (used + size - 1n) / size;
    used = (number + 1n) * size;
    return subnet(network, newBits, number);
  });
  return new Sequence(subnets, 'list');
}

export const networkFunctions: FunctionTable = {
  cidrhost: define(2, host),
  cidrnetmask: define(1, (args) => {
    const network = networkOf(args);
    return formatAddress((1n << BigInt(network.bits)) - addressCount(network), network.bits);
  }),
  cidrsubnet: define(3, (args) => {
    const network = networkOf(args);
    return subnet(network, args.whole(1, 0, network.bits - network.prefix), args.as(2, asInteger));
  }),
  cidrsubnets: define([1, Infinity], consecutiveSubnets),
};
