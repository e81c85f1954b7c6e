import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ApiOptions } from '#apps/api';
import { messageOf } from '#libs/errors';
import { Flag } from './flag.js';
import { integer, matching } from './values.js';

/** These two have no flag, since anyone can read a command line. */
export const REPLICATION_VARIABLE = 'DROVER_REPLICATION_TOKEN';
export const JOIN_VARIABLE = 'DROVER_JOIN_TOKEN';

export interface AclFlags {
  readonly acl?: boolean;
  readonly aclResetIndex?: number;
  readonly inboxPolicy?: string;
  readonly replicationTokenFile?: string;
}

export type AclOptions = Pick<ApiOptions, 'acl' | 'aclResetIndex' | 'inboxPolicy' | 'replicationToken' | 'joinToken'>;

const path = (text: string): string => resolve(text);
const policyName = matching(/^[a-z\d-]{1,128}$/i, "a policy's name, of 1 to 128 letters, digits or -");

export const aclFlags = [
  new Flag('--acl', 'require tokens; `drover acl bootstrap` makes the first'),
  new Flag(
    '--acl-reset-index <index>',
    'allow one more bootstrap, with the index that its refusal names',
    integer(1, Number.MAX_SAFE_INTEGER),
  ),
  new Flag('--inbox-policy <name>', 'the ACL policy that messages of the inbox topic act under', policyName),
  new Flag(
    '--replication-token-file <file>',
    `a global management token, for other regions; or put it in ${REPLICATION_VARIABLE}`,
    path,
  ),
];

export const tokenFileFlag = new Flag(
  '--token-file <file>',
  'a token that may write nodes, to join with; else NOMAD_TOKEN',
  path,
);

/** Takes it out of the environment, so that no script or task inherits it. */
function takeSecret(variable: string): string | undefined {
  const secret = process.env[variable]?.trim();
  delete process.env[variable];
  return secret || undefined;
}

/** A file that is missing is no token: it may be put there later, or have been removed after use. */
function secretIn(file: string): string | undefined {
  try {
    const secret = readFileSync(file, 'utf8').trim();
    if (/^[!-~]{0,256}$/.test(secret)) return secret || undefined;
    throw new Error("it must hold nothing but the token's secret");
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return undefined;
    throw new Error(`Cannot read a token from ${file}: ${messageOf(error)}`);
  }
}

export function agentTokenOf(file: string | undefined): string | undefined {
  const given = takeSecret('NOMAD_TOKEN');
  return file === undefined ? given : secretIn(file);
}

export function aclOptionsOf({ acl, aclResetIndex, inboxPolicy, replicationTokenFile: file }: AclFlags): AclOptions {
  const given = takeSecret(REPLICATION_VARIABLE);
  if (given && file) throw new Error(`Give --replication-token-file or set ${REPLICATION_VARIABLE}, not both.`);
  // The file is read at each use, so that a token can be supplied or replaced without a restart.
  const replicationToken = (): string | undefined => (file ? secretIn(file) : given);
  replicationToken();
  return { acl, aclResetIndex, inboxPolicy, replicationToken, joinToken: takeSecret(JOIN_VARIABLE) };
}
