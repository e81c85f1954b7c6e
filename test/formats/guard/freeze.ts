import { FORMAT_LEVEL, notingOldVersions, versionKeyOf, type Kind } from '#libs/domain';
import { GIVEN } from '../given.js';
import { decodeFixture, frozenFaults, unfrozenVersions, type Unfrozen } from './check.js';
import type { Fixture, Frozen } from './frozen.js';
import { samplesOf } from './sample.js';
import { shapeOf } from './shape.js';

/** Records the new versions in `frozen`, which it does not save. Returns what stands in the way. */
export function freeze(kinds: readonly Kind[], frozen: Frozen, redo: boolean): string[] {
  const released = frozen.isReleased(FORMAT_LEVEL);
  if (redo && released) return [`Format level ${FORMAT_LEVEL} is released, and cannot be redone. Raise FORMAT_LEVEL.`];
  for (const [key, { level }] of frozen.versions) {
    if (!redo || level !== FORMAT_LEVEL) continue;
    frozen.versions.delete(key);
    frozen.decoded.delete(key);
  }

  const fresh = unfrozenVersions(kinds, frozen);
  const faults = fresh.flatMap((version) => {
    const key = versionKeyOf({ type: version.kind.name, version: version.version });
    if (released)
      return [`${key} is new, and format level ${FORMAT_LEVEL} is released. Raise FORMAT_LEVEL, and name it.`];
    if (version.level !== FORMAT_LEVEL) return [`${key} is new, so it must name format level ${FORMAT_LEVEL}.`];
    return add(frozen, key, version);
  });
  if (faults.length > 0) return faults;
  recordAgain(kinds, frozen, new Set(fresh.map(({ kind }) => kind.name)));
  return frozenFaults(kinds, frozen);
}

function givenFor(kind: Kind, version: number): readonly object[] {
  const own = GIVEN[versionKeyOf({ type: kind.name, version })];
  const step = kind.history.upcasters.find(({ from }) => from === version - 1);
  return own ?? (step ? givenFor(kind, step.from).map((old) => step.lift({ ...old, v: step.from })) : []);
}

function add(frozen: Frozen, key: string, { kind, version, level }: Unfrozen): string[] {
  const step = kind.history.upcasters.find(({ from }) => from === version);
  const heading = { ...(kind.name.includes('/') && { type: kind.history.type }), v: version };
  const given = givenFor(kind, version);
  const fixtures = new Map<string, Fixture>();
  let failure = '';
  for (const [form, { fields }] of kind.forms.entries()) {
    for (const value of step && given.length > 0 ? given : [...given, ...samplesOf(step?.schema ?? fields)]) {
      const fixture = { form, stored: { ...Object(value), ...heading } };
      try {
        decodeFixture(kind, fixture);
        fixtures.set(JSON.stringify(fixture), fixture);
      } catch (error) {
        failure = String(error);
      }
    }
  }
  if (fixtures.size === 0) return [`${key} has no fixture that decodes. Give one in test/formats/given.ts. ${failure}`];
  const shape = step ? null : shapeOf(kind);
  frozen.versions.set(key, { type: kind.name, version, level, shape, fixtures: [...fixtures.values()] });
  frozen.decoded.set(
    key,
    [...fixtures.values()].map((fixture) => decodeFixture(kind, fixture)),
  );
  return [];
}

/** An old document's recorded value takes only the new step, so a change to an earlier one cannot slip in beside it. */
function startOf(kind: Kind, fixture: Fixture, recorded: unknown): Fixture {
  const isBehind = !kind.name.includes('/') && Object(recorded).v < kind.history.version;
  return isBehind ? { ...fixture, stored: recorded } : fixture;
}

/** A frozen fixture gets a new current value only where it passes through a kind that has just had a new version. */
function recordAgain(kinds: readonly Kind[], frozen: Frozen, raised: ReadonlySet<string>): void {
  for (const [key, { type, fixtures }] of frozen.versions) {
    const kind = kinds.find(({ name }) => name === type);
    if (!kind) continue;
    const met: string[] = [];
    try {
      const values = notingOldVersions(
        (old) => met.push(old.type),
        () => fixtures.map((fixture, at) => decodeFixture(kind, startOf(kind, fixture, frozen.decoded.get(key)?.[at]))),
      );
      if (met.some((name) => raised.has(name))) frozen.decoded.set(key, values);
    } catch {
      // `frozenFaults` names it.
    }
  }
}
