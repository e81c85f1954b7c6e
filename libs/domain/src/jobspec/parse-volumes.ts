import { quote } from './format.js';
import type { GroupInput, TaskInput } from './input.js';
import { runsOnEveryNode } from './kinds.js';
import { MAX_VOLUMES } from './limits.js';
import { checkName } from './names.js';
import type { Report } from './report.js';
import type { GroupSpec, JobType, MountSpec, VolumeSpec } from './spec.js';
import { reportUnsupported } from './unsupported.js';

type VolumeInput = NonNullable<GroupInput['Volumes']>[string];

function parseVolume(Name: string, input: VolumeInput, type: JobType, outer: Report): VolumeSpec {
  const report = outer.within('volume', Name);
  const { Source = '', ReadOnly = false, PerAlloc = false, Sticky = false } = input;
  const isCsi = input.Type?.toLowerCase() === 'csi';
  reportUnsupported('volume', isCsi ? { Type: input.Type } : input, report);
  if (PerAlloc && runsOnEveryNode(type))
    report.refuse(`a ${type} job's copies have no index, so per_alloc cannot be set`);
  return {
    Name: checkName('name', Name, report),
    Type: report.oneOf('type', isCsi ? undefined : input.Type, ['host']),
    Source: checkName('source', Source, report),
    ReadOnly,
    PerAlloc,
    Sticky,
    AccessMode: report.oneOf('access_mode', isCsi ? undefined : input.AccessMode, [
      '',
      'single-node-reader-only',
      'single-node-writer',
      'single-node-single-writer',
      'single-node-multi-writer',
    ]),
  };
}

export function parseVolumes({ Volumes = {} }: GroupInput, type: JobType, report: Report): GroupSpec['Volumes'] {
  const volumes = Object.entries(Volumes);
  report.inRange('the number of volumes', volumes.length, 0, MAX_VOLUMES);
  return Object.fromEntries(volumes.map(([name, input]) => [name, parseVolume(name, input, type, report)]));
}

export function parseMounts(
  { VolumeMounts = [], Driver }: TaskInput,
  volumes: GroupSpec['Volumes'],
  outer: Report,
): MountSpec[] {
  if (Driver === 'raw_exec' && VolumeMounts.length > 0) {
    outer.refuse(
      "volume_mount is not supported by raw_exec, whose tasks see the host's files; use the host's path, or the exec or docker driver",
    );
  }
  return VolumeMounts.map(({ Volume = '', Destination = '', ReadOnly = false, PropagationMode, SELinuxLabel }) => {
    const report = outer.within('volume_mount', Volume);
    if (!Object.hasOwn(volumes, Volume)) report.refuse(`the group has no volume ${quote(Volume)}`);
    if (Destination === '') report.refuse('destination is missing');
    return {
      Volume,
      Destination,
      ReadOnly,
      PropagationMode: report.oneOf('propagation_mode', PropagationMode, ['private', 'host-to-task', 'bidirectional']),
      SELinuxLabel: report.oneOf('selinux_label', SELinuxLabel, ['', 'z', 'Z']),
    };
  });
}
