import { cyan, green, joined, red, yellow, type Text } from '../terminal/text.js';

const MARKS: Readonly<Record<string, Text>> = { Added: green('+'), Deleted: red('-'), Edited: yellow('+/-') };

export interface Diff {
  readonly Type: string;
  readonly Name?: string;
  readonly Old?: string;
  readonly New?: string;
  readonly Annotations?: readonly string[] | null;
  readonly Updates?: Readonly<Record<string, number>> | null;
  readonly Fields?: readonly Diff[] | null;
  readonly Objects?: readonly Diff[] | null;
  readonly TaskGroups?: readonly Diff[] | null;
  readonly Tasks?: readonly Diff[] | null;
}

function fieldTitle({ Type, Name, Old, New }: Diff): string {
  const values = Type === 'Edited' ? [Old, New] : [Type === 'Added' ? New : Old];
  return `${Name}: ${values.map((value) => JSON.stringify(value)).join(' => ')}`;
}

export function diffLines(diff: Diff, title: string, indent = ''): Text[] {
  const updates = Object.entries(diff.Updates ?? {}).map(([action, count]) => `${count} ${action}`);
  const notes = [...updates, ...(diff.Annotations ?? [])].join(', ');
  const deeper = `${indent}  `;
  // All that a new job, group or task holds is in the file already.
  const isWhollyNew = diff.Type === 'Added' && /^(Job|Task|Task Group):/.test(title);
  const changed = (parts: Diff['Fields']): Diff[] =>
    (parts ?? []).filter(({ Type }) => Type !== 'None' && !isWhollyNew);
  return [
    [indent, joined([MARKS[diff.Type], title, notes && cyan(`(${notes})`)], ' ')],
    ...changed(diff.Fields).flatMap((field) => diffLines(field, fieldTitle(field), deeper)),
    ...changed(diff.Objects).flatMap((object) => diffLines(object, object.Name ?? '', deeper)),
    ...(diff.TaskGroups ?? []).flatMap((group) => diffLines(group, `Task Group: "${group.Name}"`, deeper)),
    ...(diff.Tasks ?? []).flatMap((task) => diffLines(task, `Task: "${task.Name}"`, deeper)),
  ];
}
