import type { ReactNode } from 'react';
import type { Diff, FieldDiff } from '../api/types';
import { Empty } from '../widgets/layout';

interface Line {
  readonly sign: '+' | '-' | ' ';
  readonly depth: number;
  readonly text: string;
  readonly note?: string;
}

const MAX_LINES = 2000;
const SIGNS = { Added: '+', Deleted: '-', Edited: ' ', None: ' ' } as const;
const CLASSES = { '+': 'added', '-': 'removed', ' ': undefined } as const;

function fieldLines({ Type, Name, Old, New, Annotations }: FieldDiff, depth: number): Line[] {
  const note = Annotations?.join(', ');
  const before: Line = { sign: '-', depth, text: `${Name} = ${Old}` };
  const after: Line = { sign: '+', depth, text: `${Name} = ${New}`, note };
  return { Added: [after], Deleted: [{ ...before, note }], Edited: [before, after], None: [] }[Type];
}

function blockLines(diff: Diff, kind: string, depth: number): Line[] {
  if (diff.Type === 'None') return [];
  const text = `${kind}${diff.Name}`;
  return [{ sign: SIGNS[diff.Type], depth, text, note: diff.Annotations?.join(', ') }, ...linesWithin(diff, depth + 1)];
}

function linesWithin({ Fields, Objects, TaskGroups, Tasks }: Diff, depth: number): Line[] {
  return [
    ...(Fields ?? []).flatMap((field) => fieldLines(field, depth)),
    ...(Objects ?? []).flatMap((block) => blockLines(block, '', depth)),
    ...(TaskGroups ?? []).flatMap((group) => blockLines(group, 'Group ', depth)),
    ...(Tasks ?? []).flatMap((task) => blockLines(task, 'Task ', depth)),
  ];
}

export function JobDiff({ diff }: { diff: Diff }): ReactNode {
  const lines = linesWithin(diff, 0);
  if (lines.length === 0) return <Empty title="No difference" />;
  return (
    <div className="diff" role="group" aria-label="Changes">
      {lines.slice(0, MAX_LINES).map(({ sign, depth, text, note }, at) => (
        <div key={at} className={CLASSES[sign]}>
          <span>{sign}</span>
          <span style={{ paddingLeft: `${2 * depth}ch` }}>
            {text} {note && <em>{note}</em>}
          </span>
        </div>
      ))}
      {lines.length > MAX_LINES && <footer className="more">And {lines.length - MAX_LINES} more lines</footer>}
    </div>
  );
}
