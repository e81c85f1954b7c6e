import { asDurationNs } from '../hcl/duration.js';
import { Problem, quote } from '../hcl/errors.js';
import { define, type Arguments, type FunctionTable } from './define.js';

const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const TIMESTAMP_STEPS = 50;

interface Timestamp {
  /** The time on a clock in its own zone, as if that were UTC. */
  readonly clock: Date;
  readonly fractionNs: bigint;
  /** `+02:00` */
  readonly offset: string;
}

function timestampAt(args: Arguments, index: number): Timestamp {
  args.budget.spend(TIMESTAMP_STEPS);
  const [, local = '', fraction = '', zone = ''] = TIMESTAMP.exec(args.text(index)) ?? [];
  const clock = new Date(`${local}Z`);
  if (Number.isNaN(clock.getTime()) || !clock.toISOString().startsWith(local) || !zone) {
    throw new Problem(`${quote(args.text(index))} is not a timestamp such as "2030-01-31T12:00:00Z"`);
  }
  return { clock, fractionNs: BigInt(fraction.padEnd(9, '0').slice(0, 9)), offset: zone.replace(/Z|-00:00/, '+00:00') };
}

function partsOf({ clock, offset }: Timestamp): Map<string, string> {
  const [year, hour] = [String(clock.getUTCFullYear()).padStart(4, '0'), clock.getUTCHours()];
  const [month = '', weekday = ''] = [MONTHS[clock.getUTCMonth()], WEEKDAYS[clock.getUTCDay()]];
  const isUtc = offset === '+00:00';
  const parts = new Map(
    Object.entries({
      YYYY: year,
      YY: year.slice(-2),
      MMMM: month,
      MMM: month.slice(0, 3),
      EEEE: weekday,
      EEE: weekday.slice(0, 3),
      AA: hour < 12 ? 'AM' : 'PM',
      aa: hour < 12 ? 'am' : 'pm',
      ZZZZZ: offset,
      ZZZZ: offset.replace(':', ''),
      ZZZ: isUtc ? 'UTC' : offset.replace(':', ''),
      Z: isUtc ? 'Z' : offset,
    }),
  );
  const date = { M: clock.getUTCMonth() + 1, D: clock.getUTCDate() };
  const time = { h: hour, H: hour % 12 || 12, m: clock.getUTCMinutes(), s: clock.getUTCSeconds() };
  for (const [letter, number] of Object.entries({ ...date, ...time })) {
    parts.set(letter, String(number)).set(letter + letter, String(number).padStart(2, '0'));
  }
  return parts;
}

function formatDate(format: string, timestamp: Timestamp): string {
  const parts = partsOf(timestamp);
  return format.replace(/''|'((?:[^']|'')*)'|([A-Za-z])\2*|'/g, (token, quoted?: string) => {
    if (token === "''") return "'";
    const text = quoted?.replaceAll("''", "'") ?? parts.get(token);
    if (text === undefined)
      throw new Problem(`${quote(token)} is no part of a date. Put plain text between single quotes`);
    return text;
  });
}

function addDuration(args: Arguments): string {
  const timestamp = timestampAt(args, 0);
  const addedNs = timestamp.fractionNs + asDurationNs(args.text(1));
  const addedMs = Number(addedNs / 1_000_000n - (addedNs % 1_000_000n < 0n ? 1n : 0n));
  return formatDate("YYYY-MM-DD'T'hh:mm:ssZ", { ...timestamp, clock: new Date(timestamp.clock.getTime() + addedMs) });
}

export const timeFunctions: FunctionTable = {
  formatdate: define(2, (args) => {
    args.budget.spend(args.text(0).length * 2);
    return formatDate(args.text(0), timestampAt(args, 1));
  }),
  timeadd: define(2, addDuration),
};
