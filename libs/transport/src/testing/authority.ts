import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { TlsFiles, type TlsSettings } from '../index.js';

export interface Pair {
  readonly cert: string;
  readonly key: string;
}

/** A CA made for one test, with `openssl`. Everything is a path. */
export class Authority {
  readonly ca: string;
  private readonly directory: string;

  constructor(parent: string) {
    this.directory = mkdtempSync(join(parent, 'ca-'));
    this.ca = this.make('ca', ['-addext', 'basicConstraints=critical,CA:TRUE']).cert;
  }

  issue(name: string, { names = 'DNS:localhost,IP:127.0.0.1', usage = 'serverAuth,clientAuth' } = {}): Pair {
    const extensions = [`subjectAltName=${names}`, `extendedKeyUsage=${usage}`, 'basicConstraints=CA:FALSE'];
    const signer = ['-CA', this.ca, '-CAkey', 'ca.key'];
    return this.make(name, [...signer, ...extensions.flatMap((extension) => ['-addext', extension])]);
  }

  private make(name: string, args: readonly string[]): Pair {
    const pair = { cert: join(this.directory, `${name}.pem`), key: join(this.directory, `${name}.key`) };
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', pair.key];
    const request = ['req', '-x509', '-config', '/dev/null', '-days', '2', '-subj', `/CN=${name}`, '-out', pair.cert];
    execFileSync('openssl', [...request, ...key, ...args], { cwd: this.directory, stdio: 'pipe' });
    return pair;
  }
}

export function tlsFiles(paths: Partial<Pair> & { ca?: string }, more: Partial<TlsSettings> = {}): TlsFiles {
  return new TlsFiles({
    ca: { setting: '--ca', path: paths.ca },
    cert: { setting: '--cert', path: paths.cert },
    key: { setting: '--key', path: paths.key },
    ...more,
  });
}
