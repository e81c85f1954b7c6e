import { posix } from 'node:path';
import { Fatal } from '../hcl/errors.js';
import type { HclFunction } from '../hcl/scope.js';
import { setOf, type Value } from '../hcl/value.js';
import { define, explaining, onText, type Arguments, type FunctionTable } from './define.js';
import { decodeUtf8 } from './encodings.js';

/** The files of whoever submits a job. A method that fails throws an error that names the path. */
export interface Files {
  read(path: string): Uint8Array;
  exists(path: string): boolean;
  /** The files under a directory that match a pattern, relative to that directory. */
  glob(directory: string, pattern: string): string[];
  absolute(path: string): string;
  /** Replaces a leading `~`. */
  expandHome(path: string): string;
}

function cleaned(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

export function fileFunctions(files: Files | undefined): FunctionTable {
  const local = (arity: number, run: (files: Files, args: Arguments) => Value): HclFunction =>
    define(arity, (args) => {
      if (files) return explaining('failed', () => run(files, args));
      // Fatal, or `try(file("x"), "")` would give another job here than on the command line.
      throw new Fatal(
        'the server has no access to your files. Submit the job with "drover job run" or "nomad job run", ' +
          'which read files where you are, or pass the content in a variable',
      );
    });
  return {
    abspath: local(1, (own, args) => own.absolute(args.text(0))),
    basename: onText((path) => posix.basename(path) || (path ? '/' : '.')),
    dirname: onText((path) => cleaned(path.slice(0, path.lastIndexOf('/') + 1))),
    file: local(1, (own, args) => decodeUtf8(own.read(args.text(0)), 'the file, which filebase64() could read,')),
    filebase64: local(1, (own, args) => Buffer.from(own.read(args.text(0))).toString('base64')),
    fileexists: local(1, (own, args) => own.exists(args.text(0))),
    fileset: local(2, (own, args) => setOf(own.glob(args.text(0), args.text(1)))),
    pathexpand: local(1, (own, args) => own.expandHome(args.text(0))),
  };
}
