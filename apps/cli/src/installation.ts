import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// This file runs from dist/apps/cli/src.
const manifestFile = createRequire(import.meta.url).resolve('../../../../package.json');
const manifest: { version: string } = JSON.parse(readFileSync(manifestFile, 'utf8'));

export const version = manifest.version;
export const droverScript = join(dirname(manifestFile), 'bin', 'drover.js');
export const examplesDirectory = join(dirname(manifestFile), 'examples');
