import { networkInterfaces } from 'node:os';
import type { AllocationContext } from '#libs/domain';

export const PROTOCOLS = ['tcp', 'udp'];

export interface PublishedPort {
  readonly host: number;
  readonly inside: number;
}

/** A node may advertise a name, or an address that a router translates. Its ports then open on all its addresses. */
export function isOwnAddress(address: string): boolean {
  const own = Object.values(networkInterfaces()).flat();
  return /^127(\.\d+){3}$/.test(address) || own.some((each) => each?.address === address);
}

/** All of a group's ports, as its shared network maps them. */
export function publishedPortsOf(context: AllocationContext): PublishedPort[] {
  return context.assignment.ports.map(({ value, to }) => ({ host: value, inside: to !== null && to > 0 ? to : value }));
}
