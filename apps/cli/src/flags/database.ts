import { Flag } from './flag.js';
import { passwordFrom } from './secret.js';
import { file } from './values.js';

const PASSWORD_VARIABLE = 'DROVER_DATABASE_PASSWORD';

export interface DatabasePasswordFlags {
  readonly databasePasswordFile?: string;
}

export const databasePasswordFlag = new Flag(
  '--database-password-file <file>',
  `the database's password; or put that itself in ${PASSWORD_VARIABLE}`,
  file,
);

/** The password goes in the query, where it outranks any in the URL's user part. */
export function withPassword(url: string, { databasePasswordFile: path }: DatabasePasswordFlags): string {
  const password = passwordFrom({ setting: '--database-password-file', path }, PASSWORD_VARIABLE);
  return password ? `${url}${url.includes('?') ? '&' : '?'}password=${encodeURIComponent(password)}` : url;
}
