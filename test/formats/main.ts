// `check` is part of the build. `freeze [--redo] [--release]` records new versions. See docs/schemas.md.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { catalogue, FORMAT_LEVEL } from '#libs/domain';
import { chainFaults } from './guard/chains.js';
import { frozenFaults, unfrozenVersions } from './guard/check.js';
import { freeze } from './guard/freeze.js';
import { Frozen } from './guard/frozen.js';
import { bypasses, declaresKinds, readSources } from './guard/sources.js';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: { redo: { type: 'boolean', default: false }, release: { type: 'boolean', default: false } },
});

function stopOn(faults: readonly string[]): void {
  if (faults.length === 0) return;
  console.error(faults.join('\n'));
  process.exit(1);
}

const sources = readSources(root);
for (const { path } of sources.filter(declaresKinds)) await import(`../../${path.replace(/\.ts$/, '.js')}`);
const kinds = catalogue();
const frozen = new Frozen(join(root, 'test/formats'));
stopOn(chainFaults(kinds));

if (positionals[0] === 'freeze') {
  const known = frozen.versions.size;
  stopOn(freeze(kinds, frozen, flags.redo));
  frozen.save(FORMAT_LEVEL);
  const data = frozen.fileOf(FORMAT_LEVEL, 'data');
  if (flags.redo || frozen.versions.size > known || !existsSync(data)) {
    const { recordDataDirectory } = await import('./data/record.js');
    await recordDataDirectory(data);
  }
  if (flags.release) frozen.release(FORMAT_LEVEL);
  console.log(
    `${frozen.versions.size} versions of ${kinds.length} kinds are frozen, up to format level ${FORMAT_LEVEL}.`,
  );
} else {
  stopOn([
    ...sources.flatMap(bypasses),
    ...frozenFaults(kinds, frozen),
    ...unfrozenVersions(kinds, frozen).map(
      ({ kind, version }) => `${kind.name}@${version} has no frozen fixture. Run \`npm run freeze\`.`,
    ),
  ]);
}
