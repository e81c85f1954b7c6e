#!/usr/bin/env node
import { existsSync } from 'node:fs';

if (!existsSync(new URL('../dist/apps/cli/src/index.js', import.meta.url))) {
  console.error('drover: not built yet. Run `npm ci` in its directory.');
  process.exit(1);
}
const { main } = await import('#apps/cli');
// An explicit exit, since a service that was interrupted while starting may still hold handles.
process.exit(await main(process.argv.slice(2)));
