import { chmod, chown, stat } from 'node:fs/promises';
import { type Program, runProgram, succeeds } from './programs.js';

/** A way to run Postgres's programs, which refuse to run as root. */
export interface PostgresUser {
  run(program: Program): Program;
  /** Hands over a file or directory that we made. */
  own(path: string): Promise<void>;
}

const ourselves: PostgresUser = { run: (program) => program, own: () => Promise.resolve() };

/** Root under another number. Unlike a real user, it can reach a directory under root's home. */
const inUserNamespace: PostgresUser = {
  ...ourselves,
  run: ({ command, args, ...rest }) => ({
    ...rest,
    command: 'unshare',
    args: ['--user', '--map-user=1000', '--map-group=1000', command, ...args],
  }),
};

async function systemUser(name: string): Promise<PostgresUser> {
  const id = async (flag: string): Promise<number> => Number(await runProgram({ command: 'id', args: [flag, name] }));
  const [uid, gid] = await Promise.all([id('-u'), id('-g')]);
  return { run: (program) => ({ ...program, uid, gid }), own: (path) => chown(path, uid, gid) };
}

/** Chooses who runs Postgres in `directory`, and gives that user the directory. */
export async function choosePostgresUser(directory: string): Promise<PostgresUser> {
  await chmod(directory, 0o700);
  if (process.getuid?.() !== 0) return ourselves;
  const canWrite = (user: PostgresUser): Promise<boolean> =>
    succeeds(user.run({ command: 'test', args: ['-w', directory], cwd: '/' }));
  if ((await stat(directory)).uid === 0 && (await canWrite(inUserNamespace))) return inUserNamespace;

  const user = await systemUser('postgres').catch(() => systemUser('nobody'));
  await user.own(directory);
  if (await canWrite(user)) return user;
  throw new Error(
    `Postgres will not run as root, user namespaces are of no help here, and other users cannot reach ${directory}. ` +
      'Run as an ordinary user, or choose a --data-dir that others can reach, such as one under /var/tmp.',
  );
}
