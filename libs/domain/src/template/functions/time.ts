import { anything, fixed, integer, ofText, text, variadic, type Functions } from '../language/signature.js';
import { Struct, type Value } from '../language/values.js';

const RFC_3339 = '2006-01-02T15:04:05Z07:00';
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const LAYOUT = /January|Jan|Monday|Mon|MST|2006|_2(?!006)|15|0[1-6]|[1-5]|PM|pm|[Z-]07(?::?00)?|[.,](?:0+|9+)(?!\d)/g;

/** By a layout of Go's, in UTC. */
function formatTime(timeMs: number, layout: string): string {
  const date = new Date(timeMs);
  const [month = '', weekday = ''] = [MONTHS[date.getUTCMonth()], DAYS[date.getUTCDay()]];
  const [year, day, hour] = [date.getUTCFullYear(), date.getUTCDate(), date.getUTCHours()];
  // Go's reference time numbers its parts from 1 to 6.
  const parts = [date.getUTCMonth() + 1, day, hour % 12 || 12, date.getUTCMinutes(), date.getUTCSeconds(), year % 100];
  const named = new Map(
    Object.entries({
      January: month,
      Jan: month.slice(0, 3),
      Monday: weekday,
      Mon: weekday.slice(0, 3),
      MST: 'UTC',
      2006: String(year),
      _2: String(day).padStart(2),
      15: String(hour).padStart(2, '0'),
      PM: hour < 12 ? 'AM' : 'PM',
      pm: hour < 12 ? 'am' : 'pm',
    }),
  );
  return layout.replace(LAYOUT, (piece) => {
    if (piece.startsWith('Z')) return 'Z';
    if (piece.startsWith('-')) return piece.replace('-07', '+00');
    if (!/^[.,]/.test(piece)) return named.get(piece) ?? String(parts[Number(piece) - 1]).padStart(piece.length, '0');
    const fraction = (piece[0] + String(date.getUTCMilliseconds()).padStart(3, '0')).slice(0, piece.length);
    return piece.endsWith('0') ? fraction.padEnd(piece.length, '0') : fraction.replace(/[.,]?0*$/, '');
  });
}

const secondsOf = (timeMs: number): bigint => BigInt(Math.floor(timeMs / 1000));

export function timeValue(timeMs: number): Struct {
  const self = fixed([], () => timeValue(timeMs));
  const methods: Functions = { Format: ofText((layout) => formatTime(timeMs, layout)), Time: self, UTC: self };
  const UnixNano = BigInt(Math.floor(timeMs)) * 1_000_000n;
  const shown = formatTime(timeMs, '2006-01-02 15:04:05.999 -0700 MST');
  const traits = { text: shown, data: UnixNano, methods: new Map(Object.entries(methods)) };
  return new Struct('time', { Unix: secondsOf(timeMs), UnixNano }, traits);
}

const seconds = (value: Value): number => integer(value instanceof Struct ? value.fields.get('Unix') : value);

export const timeFunctions: Functions = {
  timestamp: variadic([], text, (_, [layout = RFC_3339], { sources: { world } }) =>
    layout === 'unix' ? String(secondsOf(world.nowMs)) : formatTime(world.nowMs, layout),
  ),
  sprig_now: fixed([], (_, { sources }) => timeValue(sources.world.nowMs)),
  sprig_date: fixed([text, anything], ([layout, time]) => formatTime(seconds(time) * 1000, layout)),
  sprig_unixEpoch: fixed([seconds], ([time]) => String(time)),
};
