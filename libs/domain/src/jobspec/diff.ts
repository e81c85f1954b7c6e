import { sameJson, taskLaunch } from './compare.js';
import { diffBlock, diffType, isChanged, pairUp, type BlockDiff, type DiffType } from './diff-tree.js';
import type { GroupSpec, JobSpec, TaskSpec } from './spec.js';

interface TaskDiff extends BlockDiff {
  Name: string;
  Annotations: string[];
}

interface GroupDiff extends BlockDiff {
  Name: string;
  Tasks: TaskDiff[];
  /** What the scheduler would do, such as `create` → 2. Null until a plan fills it in. */
  Updates: Record<string, number> | null;
}

export interface JobDiff extends BlockDiff {
  ID: string;
  TaskGroups: GroupDiff[];
}

type Named = { Name: string };

/** A job, a group or a task shows only the fields that changed. `children` is compared by the caller. */
function diffLevel(
  from: Named | undefined,
  to: Named | undefined,
  skip: string[],
  children: { Type: DiffType }[] = [],
): BlockDiff {
  const { Type, Fields, Objects } = diffBlock(from, to, skip);
  return {
    Type: diffType(from, to, Type !== 'None' || children.some(isChanged)),
    Fields: Fields.filter(isChanged),
    Objects,
  };
}

function byName<Item extends Named>(from: Item[] = [], to: Item[] = []): { Name: string; old?: Item; now?: Item }[] {
  return pairUp(from, to, (item) => item.Name).map(([old, now]) => ({ Name: (now ?? old)?.Name ?? '', old, now }));
}

function diffGroup(job: JobSpec, Name: string, from: GroupSpec | undefined, to: GroupSpec | undefined): GroupDiff {
  function effectOf(old: TaskSpec | undefined, now: TaskSpec | undefined): string {
    if (!from) return 'forces create';
    if (!to) return 'forces destroy';
    const inPlace = old && now && sameJson(taskLaunch(job, to, old), taskLaunch(job, to, now));
    return inPlace ? 'forces in-place update' : 'forces create/destroy update';
  }

  const Tasks = byName(from?.Tasks, to?.Tasks).map((task) => {
    const diff = diffLevel(task.old, task.now, ['Name']);
    return { ...diff, Name: task.Name, Annotations: isChanged(diff) ? [effectOf(task.old, task.now)] : [] };
  });
  const diff = diffLevel(from, to, ['Name', 'Tasks'], Tasks);
  const growth = (to?.Count ?? 0) - (from?.Count ?? 0);
  if (growth !== 0)
    diff.Fields.find((field) => field.Name === 'Count')?.Annotations.push(
      growth > 0 ? 'forces create' : 'forces destroy',
    );
  return { ...diff, Name, Tasks, Updates: null };
}

/** What changes between two versions of a job. Every group and task is listed, changed or not. */
export function diffJobs(from: JobSpec | null, to: JobSpec): JobDiff {
  const TaskGroups = byName(from?.TaskGroups, to.TaskGroups).map(({ Name, old, now }) => diffGroup(to, Name, old, now));
  return { ...diffLevel(from ?? undefined, to, ['ID', 'TaskGroups'], TaskGroups), ID: to.ID, TaskGroups };
}
