import type { ReactNode } from 'react';
import { useListing, useRead } from '../api/reads';
import { statusOf, type Params } from '../api/request';
import type { HistoryEntry } from '../api/types';
import { setParams, useParam } from '../navigation/location';
import { Disclosure } from '../widgets/controls';
import { dateAndTime, msOf } from '../widgets/format';
import { useKeys } from '../widgets/keys';
import { Card, Empty } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { More } from '../widgets/table';
import { Entries, type Subject } from './entries';

interface TimelineProps<Value> {
  subject: Subject;
  /** Where the object is read. It must take `?at=`. */
  route: string;
  params?: Params;
  /** Draws the object as it was. `at` is empty for the present. */
  children: (value: Value, at: string) => ReactNode;
}

const isIndex = (at: string): boolean => /^\d{1,15}$/.test(at);

/** Where a moment falls among the entries, which are newest first. */
function neighboursOf(
  entries: readonly HistoryEntry[],
  at: string,
): Partial<Record<'earlier' | 'shown' | 'later', HistoryEntry>> {
  const isLater = ({ Index, Time }: HistoryEntry): boolean =>
    isIndex(at) ? Index > Number(at) : msOf(Time) > msOf(at);
  const shown = entries.find((entry) => !isLater(entry));
  return {
    shown,
    earlier: shown && entries.find(({ Index }) => Index < shown.Index),
    later: entries.findLast(isLater),
  };
}

function titleOf(at: string, shown: HistoryEntry | undefined): string {
  if (at === '') return 'As it is now';
  if (!isIndex(at)) return `As it was on ${dateAndTime(msOf(at))}`;
  return `As it was after commit ${at}${String(shown?.Index) === at ? `, ${dateAndTime(msOf(shown?.Time ?? 0))}` : ''}`;
}

/** What happened to an object, beside the object as any of those commits left it. The moment is `?at=` in the address. */
export function Timeline<Value>({ subject, route, params, children }: TimelineProps<Value>): ReactNode {
  const at = useParam('at');
  const history = useListing<HistoryEntry>('history', subject);
  const object = useRead<Value>(route, { params: { ...params, at }, on: at ? [] : subject.on, smooth: true });
  const { earlier, shown, later } = neighboursOf(history.data ?? [], at);

  const back = earlier ? () => setParams({ at: earlier.Index }) : history.loadMore;
  const forward = at === '' ? undefined : () => setParams({ at: later?.Index ?? '' });
  useKeys((key) => {
    const step = key === '[' ? back : key === ']' ? forward : undefined;
    step?.();
    return step !== undefined;
  });

  return (
    <div className="timeline">
      <Card title="What happened">
        <Loaded from={history}>
          {(entries) => (
            <Entries
              entries={entries}
              selected={at ? shown?.Index : undefined}
              select={(index) => setParams({ at: index })}
            />
          )}
        </Loaded>
        <More of={history} />
      </Card>
      <div
        className={at ? 'moment past' : 'moment'}
        role="region"
        aria-label="The object"
        aria-busy={object.isPlaceholderData}
      >
        <Card title={titleOf(at, shown)}>
          <div className="toolbar">
            <button disabled={!back} onClick={back}>
              <kbd aria-hidden>[</kbd> Earlier
            </button>
            <button disabled={!forward} onClick={forward}>
              Later <kbd aria-hidden>]</kbd>
            </button>
            <button disabled={!forward} onClick={() => setParams({ at: '' })}>
              Now
            </button>
            <input
              type="datetime-local"
              step={1}
              aria-label="Go to a time"
              onChange={({ target }) => {
                const time = new Date(target.value);
                if (time.getFullYear() >= 2000) setParams({ at: time.toISOString() });
              }}
            />
          </div>
          {statusOf(object.error) === 404 ? (
            <Empty title={at ? 'It did not exist then' : 'It no longer exists'}>
              Choose an entry to see it as it was.
            </Empty>
          ) : (
            <Loaded from={object}>
              {(value) => (
                <>
                  {children(value, at)}
                  <Disclosure summary="All its fields">{() => <pre>{JSON.stringify(value, null, 2)}</pre>}</Disclosure>
                </>
              )}
            </Loaded>
          )}
        </Card>
      </div>
    </div>
  );
}
