import type { ReactNode } from 'react';
import type { Tone } from './badge';
import { number, sum } from './format';

export function percentOf(used: number, total: number): number {
  return total > 0 ? Math.round((100 * used) / total) : 0;
}

interface MeterProps {
  label: string;
  used: number;
  total: number;
  format: (amount: number) => string;
  /** In a table, whose heading has the label. */
  bare?: boolean;
}

export function Meter({ label, used, total, format, bare }: MeterProps): ReactNode {
  const percent = percentOf(used, total);
  const text = `${format(used)} of ${format(total)}`;
  return (
    <div
      className={bare ? 'meter bare' : 'meter'}
      role="meter"
      aria-label={label}
      aria-valuenow={percent}
      aria-valuetext={text}
      title={text}
    >
      {!bare && <span className="muted">{label}</span>}
      <span className="bar">
        <span className={percent >= 90 ? 'warn' : 'busy'} style={{ width: `${Math.min(percent, 100)}%` }} />
      </span>
      <span className="figure">{percent}%</span>
    </div>
  );
}

export type Part = readonly [label: string, count: number, tone: Tone];

/** A bar of parts and their legend. What they leave of `total` stays empty. */
export function Parts({ parts, total = 0, none }: { parts: readonly Part[]; total?: number; none: string }): ReactNode {
  const shown = parts.filter(([, count]) => count > 0);
  const whole = Math.max(
    total,
    sum(shown, ([, count]) => count),
  );
  return (
    <div className="parts">
      <span className="bar">
        {shown.map(([label, count, tone]) => (
          <span key={label} className={tone} style={{ width: `${(100 * count) / whole}%` }} />
        ))}
      </span>
      <span className="legend">
        {shown.length === 0 && none}
        {shown.map(([label, count, tone]) => (
          <span key={label} className={`key ${tone}`}>
            {number(count)} {label}
          </span>
        ))}
      </span>
    </div>
  );
}
