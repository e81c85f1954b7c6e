import { userInfo } from 'node:os';
import type { TaskSpec } from '#libs/domain';
import { runTool } from './tools.js';

export interface Account {
  /** Undefined for a number that the node has no account for. */
  readonly name: string | undefined;
  readonly uid: number;
  readonly gid: number;
  readonly home: string;
}

/** `getent` also knows the accounts of LDAP and the like. */
async function entryOf(database: 'passwd' | 'group', key: string): Promise<string[] | undefined> {
  const line = await runTool('getent', [database, '--', key]).catch(() => undefined);
  return line?.trim().split(':');
}

const asId = (text: string): number | undefined => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);

function isOwnName(user: string): boolean {
  try {
    return userInfo().username === user;
  } catch {
    return false; // The agent's uid has no name.
  }
}

/** Takes a name or a number, and after a colon a group. Empty stands for nobody. */
export async function findAccount(user: string): Promise<Account> {
  const [name = '', group] = (user || 'nobody').split(':');
  const entry = await entryOf('passwd', name);
  const uid = asId(entry?.[2] ?? name);
  if (uid === undefined) throw new Error(`user ${JSON.stringify(name)} does not exist on this node`);
  const gid = group ? asId((await entryOf('group', group))?.[2] ?? group) : (asId(entry?.[3] ?? '') ?? uid);
  if (gid === undefined) throw new Error(`the group of user ${JSON.stringify(user)} does not exist on this node`);
  return { name: entry?.[0], uid, gid, home: entry?.[5] ?? '/' };
}

/** Whom a task's processes run as. Undefined for the agent's own user, and for a container, whose image decides. */
export async function ownerOf({ Driver, User }: TaskSpec): Promise<Account | undefined> {
  if (Driver === 'exec') return findAccount(User);
  if (Driver !== 'raw_exec' || User === '' || isOwnName(User)) return undefined;
  const account = await findAccount(User);
  if (account.uid === process.getuid?.() && account.gid === process.getgid?.()) return undefined;
  if (process.platform === 'linux' && process.getuid?.() === 0) return account;
  throw new Error(`user ${JSON.stringify(User)} needs an agent that runs as root on Linux`);
}
