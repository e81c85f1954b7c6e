import { hasEnded, type Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import { groupOf, volumeSource, type GroupSpec, type VolumeSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { State } from '../state/state.js';

function writes({ ReadOnly, AccessMode }: VolumeSpec): boolean {
  return !ReadOnly && AccessMode !== 'single-node-reader-only';
}

function writesAlone(volume: VolumeSpec): boolean {
  return (
    writes(volume) && (volume.AccessMode === 'single-node-writer' || volume.AccessMode === 'single-node-single-writer')
  );
}

/** The first of these volumes that the node does not offer to the copy in that slot, in the words of a placement failure. */
export function missingVolume(node: Node, volumes: readonly VolumeSpec[], slot: number): string | null {
  for (const volume of volumes) {
    const source = volumeSource(volume, slot);
    const offered = node.hostVolumes.find(({ name }) => name === source);
    if (!offered) return `missing compatible host volumes: ${source}`;
    if (offered.readOnly && writes(volume)) return `missing compatible host volumes: ${source} is read-only`;
  }
  return null;
}

function volumesOf(state: State, alloc: Allocation): VolumeSpec[] {
  return Object.values(groupOf(versionOf(state, alloc).job.spec, alloc.group)?.Volumes ?? {});
}

/** Why the copy in that slot cannot have its volumes on the node, once `leaving` have exited. A claim lasts until its holder ends. */
export function volumeProblem(
  state: State,
  node: Node,
  group: GroupSpec,
  slot: number,
  leaving: readonly Allocation[] = [],
): string | null {
  const volumes = Object.values(group.Volumes);
  const missing = missingVolume(node, volumes, slot);
  if (missing) return missing;
  const holders = state.allocationsByNode
    .get(node.id)
    .filter((alloc) => !hasEnded(alloc) && !leaving.some(({ id }) => id === alloc.id));
  for (const volume of volumes.filter(writes)) {
    const source = volumeSource(volume, slot);
    const excludes = (alloc: Allocation): boolean =>
      volumesOf(state, alloc).some(
        (held) =>
          volumeSource(held, alloc.slot) === source && writes(held) && (writesAlone(held) || writesAlone(volume)),
      );
    if (holders.some(excludes)) return `host volume ${source} already has its single writer`;
  }
  return null;
}

/** Its data is on its node, so a move loses it or has to copy it. */
export function holdsData({ EphemeralDisk, Volumes }: GroupSpec): boolean {
  return EphemeralDisk.Sticky || Object.keys(Volumes).length > 0;
}

/** A sticky volume ties each of its slots to one node. */
export function isBound({ Volumes }: GroupSpec): boolean {
  return Object.values(Volumes).some(({ Sticky }) => Sticky);
}
