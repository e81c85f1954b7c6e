import type { ReactNode } from 'react';
import { useListing } from '../api/reads';
import type { Params } from '../api/request';
import type { HistoryEntry } from '../api/types';
import { clock, dateAndTime, msOf } from '../widgets/format';
import { Card, Empty } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { More } from '../widgets/table';

/** Whose history, and the events that add to it. */
export interface Subject {
  readonly params: Params;
  readonly on: readonly string[];
}

/** Drover's own services and its nodes. Anyone else made a request, which is what a reader looks for. */
const OWN_ACTOR = /^(reconciler|drainer|provisioner|api|agents|node:.*)$/;

/** `token:<accessor> (<name>)@<address>` reads better by its name. */
function actorOf(actor: string): string {
  if (actor.startsWith('node:')) return 'its node';
  return actor.replace(/^token:\S+ \((.+)\)@/, '$1@');
}

function When({ time }: { time: string }): ReactNode {
  const ms = msOf(time);
  const isToday = new Date(ms).toDateString() === new Date().toDateString();
  return (
    <time dateTime={time} title={dateAndTime(ms)}>
      {isToday ? clock(ms) : dateAndTime(ms)}
    </time>
  );
}

function reveal(entry: HTMLElement | null): void {
  entry?.scrollIntoView({ block: 'nearest' });
}

interface EntriesProps {
  entries: readonly HistoryEntry[];
  selected?: number;
  select?: (index: number) => void;
}

export function Entries({ entries, selected, select }: EntriesProps): ReactNode {
  if (entries.length === 0) return <Empty title="Nothing has happened">What does will be listed here.</Empty>;
  return (
    <ol className="entries">
      {entries.map(({ Index, Time, Actor, Cause, Summary }, at) => (
        <li
          key={`${Index} ${at - entries.findIndex((entry) => entry.Index === Index)}`}
          className={OWN_ACTOR.test(Actor) ? undefined : 'asked'}
          ref={Index === selected && entries[at - 1]?.Index !== Index ? reveal : undefined}
          aria-current={Index === selected || undefined}
          data-row={select && ''}
        >
          {select ? <button onClick={() => select(Index)}>{Summary}</button> : <p>{Summary}</p>}
          <small>
            <When time={Time} /> · by <b title={Actor}>{actorOf(Actor)}</b> · {Cause} · commit {Index}
          </small>
        </li>
      ))}
    </ol>
  );
}

/** For what has a history, but no past state of its own to show. */
export function HistoryCard({ subject }: { subject: Subject }): ReactNode {
  const history = useListing<HistoryEntry>('history', subject);
  return (
    <Card title="Timeline">
      <Loaded from={history}>{(entries) => <Entries entries={entries} />}</Loaded>
      <More of={history} />
    </Card>
  );
}
