import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterEach, beforeEach, jest } from '@jest/globals';
import type { ArtifactSpec } from '#libs/domain';
import { fetchArtifact, type ArtifactOrder } from '../artifacts/fetch-artifact.js';

const DEFAULTS = {
  GetterOptions: {},
  GetterHeaders: {},
  GetterMode: 'any',
  GetterInsecure: false,
  RelativeDest: 'local/',
  Chown: false,
} as const;

/** Gives each test an allocation's directory, `root`, with a task `t`, within a directory `top`. */
export function useAllocationDirectory() {
  const place = {
    top: '',
    root: '',
    sh: (script: string) => execFileSync('sh', ['-ec', script], { cwd: place.top, stdio: 'pipe' }),
    read: (path: string) => readFileSync(`${place.root}/t/${path}`, 'utf8'),
    fetch: (GetterSource: string, fields: Partial<ArtifactSpec> = {}, order: Partial<ArtifactOrder> = {}) =>
      fetchArtifact(
        { ...DEFAULTS, GetterSource, ...fields },
        {
          root: place.root,
          task: 't',
          staging: `${place.top}/staging`,
          owner: undefined,
          abort: new AbortController().signal,
          fill: (text) => text,
          ...order,
        },
      ),
  };
  jest.setTimeout(120_000);
  beforeEach(() => {
    place.top = mkdtempSync(`${tmpdir()}/drover artifact-`);
    place.root = `${place.top}/root`;
    mkdirSync(`${place.root}/t/local`, { recursive: true });
  });
  afterEach(() => rmSync(place.top, { recursive: true }));
  return place;
}
