import { constants } from 'node:fs';
import type { FileEntry } from '#libs/client';
import { rfc3339, type Wire } from '../wire/values.js';

const TYPE_LETTERS = new Map([
  [constants.S_IFDIR, 'd'],
  [constants.S_IFLNK, 'L'],
  [constants.S_IFBLK, 'D'],
  [constants.S_IFCHR, 'Dc'],
  [constants.S_IFIFO, 'p'],
  [constants.S_IFSOCK, 'S'],
]);

/** As Go prints a mode: `-rw-r--r--`, `dtrwxrwxrwx`. */
function modeText(mode: number): string {
  const letters = (names: string, topBit: number, unset: string): string =>
    names.replace(/./g, (name, place: number) => (mode & (topBit >> place) ? name : unset));
  const kind = (TYPE_LETTERS.get(mode & constants.S_IFMT) ?? '') + letters('ugt', 0o4000, '');
  return (kind || '-') + letters('rwxrwxrwx', 0o400, '-');
}

export function nomadFile({ name, mode, size, modifiedMs }: FileEntry): Wire {
  const IsDir = (mode & constants.S_IFMT) === constants.S_IFDIR;
  return { Name: name, IsDir, Size: size, FileMode: modeText(mode), ModTime: rfc3339(Math.max(0, modifiedMs)) };
}
