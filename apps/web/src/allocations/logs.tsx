import { useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { Allocation } from '../api/types';
import { setParams, useParam } from '../navigation/location';
import { Choice, FilterBox } from '../widgets/controls';
import { matches } from '../widgets/format';
import { Card, Empty } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { useLogTail } from './log-tail';

/** A terminal's colours and cursor moves, which would show as litter. */
// oxlint-disable-next-line no-control-regex
const ESCAPES = /\u001b\[[0-9;?]{0,32}[A-Za-z]/g;
const NEAR_END_PX = 24;

/** Keeps to the end, unless its reader has scrolled away from it. */
function LogText({ text }: { text: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    <pre
      ref={box}
      className="log"
      role="log"
      aria-live="off"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      {text}
    </pre>
  );
}

function Output({ alloc, task, type }: { alloc: Allocation; task: string; type: string }): ReactNode {
  const [attempts, setAttempts] = useState(0);
  const filter = useParam('q');
  // A log that could not be opened before its task started can be afterwards.
  const { text, error, hasEnded } = useLogTail(alloc.ID, task, type, `${attempts} ${alloc.ClientStatus === 'pending'}`);
  const again = (): void => setAttempts(attempts + 1);
  const shown = (whole: string): string => {
    const plain = whole.replaceAll(ESCAPES, '');
    const lines = filter ? plain.split('\n').filter((line) => matches(filter, [line])) : [plain];
    return lines.join('\n');
  };
  return (
    <Loaded from={{ data: text, error, refetch: again }}>
      {(whole) => (
        <>
          {whole ? <LogText text={shown(whole)} /> : <Empty title={`Nothing has been written to ${type}`} />}
          <footer className="more">
            {hasEnded ? 'No longer following.' : <span className="key good">Following the end of the log</span>}
            {hasEnded && <button onClick={again}>Follow again</button>}
          </footer>
        </>
      )}
    </Loaded>
  );
}

export function Logs({ alloc, task: inPath }: { alloc: Allocation; task: string | undefined }): ReactNode {
  const tasks = alloc.Job.TaskGroups.find(({ Name }) => Name === alloc.TaskGroup)?.Tasks.map(({ Name }) => Name) ?? [];
  const task = useParam('task') || inPath || (tasks[0] ?? '');
  const type = useParam('type') === 'stderr' ? 'stderr' : 'stdout';
  const aside = (
    <>
      <FilterBox label="Filter lines" />
      {tasks.length > 1 && (
        <select aria-label="Task" value={task} onChange={({ target }) => setParams({ task: target.value })}>
          {tasks.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      <Choice label="Stream" param="type" options={{ '': 'stdout', stderr: 'stderr' }} />
    </>
  );
  return (
    <Card title={`Task ${task}`} aside={aside}>
      <Output key={`${type} ${task}`} alloc={alloc} task={task} type={type} />
    </Card>
  );
}
