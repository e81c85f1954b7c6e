import { FIRST_LEVEL, FORMAT_LEVEL, levelOfVersion, type Kind } from '#libs/domain';

export function versionsOf({ history }: Kind): number[] {
  return Array.from({ length: history.version }, (_, at) => at + 1);
}

export function chainFaults(kinds: readonly Kind[]): string[] {
  const twice = kinds.filter((kind) => kinds.find(({ name }) => name === kind.name) !== kind);
  return [...twice.map(({ name }) => `${name} is declared twice.`), ...kinds.flatMap(faultsOf)];
}

function faultsOf(kind: Kind): string[] {
  const { name, history } = kind;
  if (!Number.isInteger(history.version) || history.version < 1) return [`${name} must have a version from 1 up.`];
  const steps = history.upcasters.map(({ from }) => from);
  const earlier = versionsOf(kind).slice(0, -1);
  const missing = earlier.filter((version) => !steps.includes(version));
  if (missing.length > 0) return missing.map((from) => `${name} lacks a step from version ${from} to ${from + 1}.`);
  if (steps.join() !== earlier.join()) return [`${name} must have one step from each earlier version, oldest first.`];

  return versionsOf(kind).flatMap((version) => {
    const level = levelOfVersion(history, version);
    const least = version > 1 ? levelOfVersion(history, version - 1) : FIRST_LEVEL;
    if (level >= least && level <= FORMAT_LEVEL) return [];
    return [
      `${name}@${version} names format level ${level}, which is not from ${least} to FORMAT_LEVEL, ${FORMAT_LEVEL}.`,
    ];
  });
}
