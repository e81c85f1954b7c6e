import { badRequest, quote } from './errors.js';

/** Nomad's default region, which clients send when they were told none. */
const ANY_REGION = 'global';

export function checkRegion(asked: string | undefined, local: string): void {
  if (asked && asked !== local && asked !== ANY_REGION) {
    throw badRequest(`No path to region ${quote(asked)}: this is region ${quote(local)}`);
  }
}
