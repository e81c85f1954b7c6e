import { useState, type CSSProperties, type ReactNode } from 'react';
import type { Availability, GroupAvailability } from '../api/types';
import { JobLink } from '../navigation/links';
import { Badge } from '../widgets/badge';
import { clock, msOf } from '../widgets/format';

/** The plot is this many units each way, and is stretched to fit. Text is laid over it, and so is not. */
const SIZE = 100;
const MIN_SPAN_MS = 10_000;
/** The share of the span that is shown before the start, so that the first step can be seen. */
const LEAD_IN = 0.06;
const MAX_GRID_LINES = 5;

type Sample = GroupAvailability['Samples'][number];

/** A label goes on the side of its mark that has room. */
const beside = (at: number): CSSProperties => (at < SIZE / 2 ? { left: `${at}%` } : { right: `${SIZE - at}%` });

export function CopiesChart({ group, period }: { group: GroupAvailability; period: Availability }): ReactNode {
  const { Samples: samples, Count: wanted } = group;
  const [pointer, setPointer] = useState<number | null>(null);
  const [startMs, untilMs] = [msOf(period.StartedAt), msOf(period.Until)];
  const spanMs = Math.max(untilMs - startMs, MIN_SPAN_MS);
  const highest = samples.reduce((most, each) => Math.max(most, each.Available + each.Unproven), wanted ?? 1);
  const step = Math.ceil((highest + 1) / MAX_GRID_LINES);
  const top = (Math.floor(highest / step) + 1) * step;
  const x = (ms: number): number => (SIZE * (LEAD_IN + (ms - startMs) / spanMs)) / (1 + LEAD_IN);
  const y = (count: number): number => SIZE * (1 - count / top);

  const line = (countOf: (sample: Sample) => number): string =>
    samples
      .map((each, at) => (at === 0 ? `M0 ${y(countOf(each))}` : `H${x(msOf(each.Time))}V${y(countOf(each))}`))
      .join('') + `H${x(untilMs)}`;
  const available = line((each) => each.Available);
  const answering = line((each) => each.Available + each.Unproven);
  const levels = Array.from({ length: top / step + 1 }, (_, at) => at * step);

  const lowest = samples.reduce((least, each) => Math.min(least, each.Available), Infinity);
  const wentDark = samples.some(
    (each, at) => each.Available + each.Unproven === 0 && (samples[at - 1]?.Available ?? 0) > 0,
  );
  const pointedMs = pointer === null ? null : Math.min(startMs + spanMs * (pointer * (1 + LEAD_IN) - LEAD_IN), untilMs);
  const read = samples.findLast((each, at) => at === 0 || msOf(each.Time) <= (pointedMs ?? Infinity));
  const outOf = wanted === null ? '' : ` of ${wanted}`;

  return (
    <figure className="chart">
      <figcaption>
        <span className="clipped">
          <JobLink job={group} /> {group.TaskGroup !== group.JobID && <span className="muted">{group.TaskGroup}</span>}
        </span>
        {wentDark && <Badge>outage</Badge>}
        <span className="figure">
          <b>
            {read?.Available}
            {outOf}
          </b>{' '}
          <span className="muted">{pointedMs === null ? `· lowest ${lowest}` : `at ${clock(pointedMs)}`}</span>
        </span>
      </figcaption>
      <div
        className="plot"
        onPointerLeave={() => setPointer(null)}
        onPointerMove={({ clientX, currentTarget }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          setPointer((clientX - left) / width);
        }}
      >
        <svg
          viewBox={`0 0 ${SIZE} ${SIZE}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`Available copies of ${group.JobID}: ${samples[0]?.Available} at first, ${lowest} at the lowest, ${samples.at(-1)?.Available} at last`}
        >
          <path className="grid" d={levels.map((level) => `M0 ${y(level)}H${SIZE}`).join('')} />
          <path className="area unproven" d={`${answering}V${SIZE}H0z`} />
          <path className="area available" d={`${available}V${SIZE}H0z`} />
          <path
            className="mark"
            d={`M${x(startMs)} 0V${SIZE}${period.EndedAt ? `M${x(msOf(period.EndedAt))} 0V${SIZE}` : ''}`}
          />
          <path className="line" d={available} />
          {wanted !== null && <path className="wanted" d={`M0 ${y(wanted)}H${SIZE}`} />}
          {pointedMs !== null && <path className="pointer" d={`M${x(pointedMs)} 0V${SIZE}`} />}
        </svg>
        {period.EndedAt && (
          <span className="ended" style={beside(x(msOf(period.EndedAt)))}>
            ended
          </span>
        )}
        {levels.map((level) => (
          <span key={level} className="level" style={{ top: `${y(level)}%` }} aria-hidden>
            {level}
          </span>
        ))}
      </div>
      <div className="times">
        <span>began {clock(startMs)}</span>
        <span>{clock(startMs + spanMs)}</span>
      </div>
    </figure>
  );
}
