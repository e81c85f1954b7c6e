import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { aclOptionsOf, type AclOptions } from '../flags/acl.js';
import type { DataDirectory } from './data-directory.js';
import type { DevFlags } from './flags.js';

/** Dev's own nodes come before any bootstrap, so they join with a secret that its API is told of. It is good for nothing else. */
export function prepareAccess(flags: DevFlags, directory: DataDirectory): AclOptions {
  const options = aclOptionsOf(flags);
  const file = join(directory.path, 'join.token');
  const kept = existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  // ACLs outlast the flag. A follower also comes under them when its authority's arrive.
  if (!flags.acl && kept === undefined && !flags.replicationTokenFile && !options.replicationToken?.()) return options;
  const joinToken = kept || randomUUID();
  if (!kept) writeFileSync(file, `${joinToken}\n`, { mode: 0o600, flush: true });
  // Local nodes, members and a provider's scripts inherit it, in place of the user's own.
  process.env.NOMAD_TOKEN = joinToken;
  return { ...options, joinToken };
}
