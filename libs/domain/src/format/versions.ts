import { importedShapes } from '../import/lookup.js';
import { catalogue, versionKeyOf, type VersionName } from '../schema/catalogue.js';
import { levelOfVersion, versionAt } from '../schema/history.js';
import type { State } from '../state/state.js';
import { agentStores, describeAgent, formatLevelOf, regionFormatOf } from './lookup.js';

/** Enough to act on. The rest are counted. */
const MAX_HOLDERS = 100;

/** A place from which a restart would read a version. */
export interface Holding extends VersionName {
  readonly holder: string;
}

export interface VersionUse extends VersionName {
  /** Whether it is the newest. */
  readonly current: boolean;
  /** Empty if no restart would read it. */
  readonly holders: readonly string[];
}

/** Every known version, and who holds it. `stored` is what the state cannot know: what the log and snapshot hold. */
export function versionUses(state: State, stored: readonly Holding[]): VersionUse[] {
  const level = formatLevelOf(state);
  const written = catalogue()
    .filter(({ history }) => levelOfVersion(history, 1) <= level)
    .map(({ name, history }) => ({
      type: name,
      version: versionAt(history, level),
      holder: `new writes, at level ${level}`,
    }));
  const { snapshotIndex } = regionFormatOf(state);
  const imported = importedShapes(state)
    .filter(({ lastIndex }) => lastIndex > snapshotIndex)
    .map(({ type, version, lastIndex }) => ({ type, version, holder: `the import at index ${lastIndex}` }));
  const onNodes = agentStores(state).flatMap(({ node, store }) =>
    store.holds.map((held) => ({ ...held, holder: describeAgent(node) })),
  );

  const holders = new Map<string, string[]>();
  const newest = new Map(catalogue().map(({ name, history }) => [name, history.version]));
  const listed = new Map<string, VersionName>();
  for (const { holder, ...name } of [...written, ...imported, ...stored, ...onNodes]) {
    const key = versionKeyOf(name);
    const list = holders.get(key) ?? [];
    holders.set(key, list);
    list.push(holder);
    listed.set(key, name);
  }
  for (const { name: type, history } of catalogue()) {
    for (let version = 1; version <= history.version; version++)
      listed.set(versionKeyOf({ type, version }), { type, version });
  }
  // An API that runs alone knows the kinds of an agent's store only from what agents say.
  for (const { type, version } of onNodes) newest.set(type, Math.max(version, newest.get(type) ?? 0));

  return [...listed]
    .map(([key, name]) => ({
      ...name,
      current: name.version === newest.get(name.type),
      holders: cut(holders.get(key)),
    }))
    .sort((a, b) => Number(a.type.includes('/')) - Number(b.type.includes('/')) || byName(a, b));
}

function byName(a: VersionName, b: VersionName): number {
  return a.type === b.type ? a.version - b.version : a.type < b.type ? -1 : 1;
}

function cut(holders: readonly string[] = []): readonly string[] {
  const rest = holders.length - MAX_HOLDERS;
  return rest > 0 ? [...holders.slice(0, MAX_HOLDERS), `and ${rest} more`] : holders;
}
