import { decode, firstDifference, FORMAT_LEVEL, levelOfVersion, versionKeyOf, type Kind } from '#libs/domain';
import { versionsOf } from './chains.js';
import type { Fixture, Frozen, FrozenVersion } from './frozen.js';
import { shapeOf } from './shape.js';

export function decodeFixture({ name, forms }: Kind, { form, stored }: Fixture): unknown {
  const reader = forms[form]?.reader;
  if (!reader) throw new Error(`${name} has lost one of its forms.`);
  // As it would be recorded: a value may have a `toJSON`.
  return JSON.parse(JSON.stringify(decode(reader, JSON.stringify(stored))));
}

export interface Unfrozen {
  readonly kind: Kind;
  readonly version: number;
  readonly level: number;
}

export function unfrozenVersions(kinds: readonly Kind[], frozen: Frozen): Unfrozen[] {
  return kinds.flatMap((kind) =>
    versionsOf(kind)
      .filter((version) => !frozen.versions.has(versionKeyOf({ type: kind.name, version })))
      .map((version) => ({ kind, version, level: levelOfVersion(kind.history, version) })),
  );
}

/** How the source departs from what is frozen. */
export function frozenFaults(kinds: readonly Kind[], frozen: Frozen): string[] {
  return [...frozen.versions].flatMap(([key, version]) => {
    const kind = kinds.find(({ name }) => name === version.type);
    const fault = faultOf(kind, version, frozen.decoded.get(key));
    const redo = version.level === FORMAT_LEVEL && !frozen.isReleased(version.level);
    const hint = redo
      ? ` Level ${version.level} is not released, so \`npm run freeze -- --redo\` may record this.`
      : '';
    return fault ? [`${key} ${fault}${hint}`] : [];
  });
}

function faultOf(kind: Kind | undefined, frozen: FrozenVersion, recorded: unknown[] | undefined): string | null {
  if (!kind || kind.history.version < frozen.version)
    return 'is frozen, and no longer declared. History keeps every version.';
  const level = levelOfVersion(kind.history, frozen.version);
  if (level !== frozen.level) return `is frozen at format level ${frozen.level}, and now names level ${level}.`;
  const change = kind.history.version === frozen.version && firstDifference(frozen.shape, shapeOf(kind));
  if (change) return `has changed without a new version: ${change}. See docs/schemas.md.`;
  try {
    const difference = firstDifference(
      recorded,
      frozen.fixtures.map((fixture) => decodeFixture(kind, fixture)),
    );
    return difference && `has a fixture that no longer decodes to its recorded value: ${difference}.`;
  } catch (error) {
    return `has a fixture that no longer decodes: ${String(error)}`;
  }
}
