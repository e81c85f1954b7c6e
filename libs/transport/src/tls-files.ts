import type { X509Certificate } from 'node:crypto';
import { statSync } from 'node:fs';
import { createSecureContext, type ConnectionOptions, type SecureContext, type SecureContextOptions } from 'node:tls';
import { certificatesIn, currentChainIn, describe, parseFile, privateKeyIn, type NamedFile } from './pem.js';

export type { NamedFile };

export interface TlsSettings {
  /** A file, or a directory of them. Without a path, Node's own list of public CAs is trusted. */
  readonly ca: NamedFile;
  readonly cert: NamedFile;
  readonly key: NamedFile;
  readonly passphrase?: string | undefined;
  /** Whether a certificate in `ca` is trusted even if it is no root, as Go has it. */
  readonly trustsPartialChain?: boolean;
  readonly revocations?: NamedFile;
  /** The name that the server's certificate must have, if not the one that was dialled. */
  readonly serverName?: string | undefined;
  readonly skipVerify?: boolean | undefined;
}

interface Loaded {
  readonly pem: SecureContextOptions;
  readonly context: SecureContext;
  readonly certificate: X509Certificate | undefined;
}

function load({ ca, cert, key, passphrase, revocations, trustsPartialChain }: TlsSettings): Loaded {
  if (cert.path && !key.path) throw new Error(`${cert.setting} needs ${key.setting}.`);
  if (key.path && !cert.path) throw new Error(`${key.setting} needs ${cert.setting}.`);
  const chain = cert.path ? parseFile(cert, currentChainIn) : undefined;
  const privateKey = key.path ? parseFile(key, (text) => privateKeyIn(text, passphrase)) : undefined;
  if (privateKey && !chain?.[0].checkPrivateKey(privateKey)) {
    throw new Error(`${describe(key)} is not the key of the certificate in ${describe(cert)}.`);
  }
  const pem: SecureContextOptions = {
    ca: ca.path ? parseFile(ca, certificatesIn).map(String) : undefined,
    cert: chain?.join(''),
    key: privateKey?.export({ type: 'pkcs8', format: 'pem' }),
    crl: revocations?.path && parseFile(revocations, String),
    allowPartialTrustChain: trustsPartialChain,
    minVersion: 'TLSv1.2',
  };
  try {
    return { pem, context: createSecureContext(pem), certificate: chain?.[0] };
  } catch (error) {
    const given = [cert, revocations ?? []].flat().filter(({ path }) => path);
    throw new Error(`Cannot use ${given.map(describe).join(' or ')}: ${String(error)}.`);
  }
}

/** One end's certificates, checked when they are read. Its fields are private, so that no log line can show a key. */
export class TlsFiles {
  readonly #settings: TlsSettings;
  #loaded: Loaded;
  #version: string;
  readonly #listeners: (() => void)[] = [];

  /** Throws an error that names the setting at fault. */
  constructor(settings: TlsSettings) {
    this.#settings = settings;
    this.#version = this.versionOnDisk();
    this.#loaded = load(settings);
  }

  get certificate(): X509Certificate | undefined {
    return this.#loaded.certificate;
  }

  /** If it throws, what was read before stays in use. */
  reload(): void {
    this.#version = this.versionOnDisk();
    this.#loaded = load(this.#settings);
    for (const listener of this.#listeners) listener();
  }

  onReload(listener: () => void): void {
    this.#listeners.push(listener);
  }

  forServer(): SecureContextOptions {
    return this.#loaded.pem;
  }

  /** For one new connection. It takes up files that were replaced, so a client needs no signal. */
  forClient(): ConnectionOptions {
    try {
      if (this.#version !== this.versionOnDisk()) this.reload();
    } catch {
      // A certificate and its key are replaced one after the other. Until they agree, the old pair serves.
    }
    const { serverName, skipVerify } = this.#settings;
    return {
      secureContext: this.#loaded.context,
      rejectUnauthorized: !skipVerify,
      ...(serverName && { servername: serverName }),
    };
  }

  private versionOnDisk(): string {
    const { ca, cert, key, revocations } = this.#settings;
    const changedMs = (path: string): number | undefined => {
      try {
        return statSync(path).ctimeMs;
      } catch {
        return undefined; // Reading it says why.
      }
    };
    return [ca, cert, key, revocations].map((file) => file?.path && changedMs(file.path)).join();
  }
}
