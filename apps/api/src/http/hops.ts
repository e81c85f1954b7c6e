import type { IncomingHttpHeaders } from 'node:http';

/** The regions that a request has come through, oldest first. */
export const VIA_HEADER = 'x-drover-via';
/** The region that its sender takes the receiver for. */
export const FOR_HEADER = 'x-drover-for';

/** A request goes to the region that it names, and from there to the authority at most. */
export const MAX_HOPS = 2;
const REGION_NAME = /^[\w-]{1,63}$/;

/** Anyone can send the header and it ends up in the log, so only a few names are taken from it. */
export function regionsPassed(headers: IncomingHttpHeaders): string[] {
  const names = String(headers[VIA_HEADER] ?? '').split(',', MAX_HOPS);
  return names.filter((name) => REGION_NAME.test(name));
}
