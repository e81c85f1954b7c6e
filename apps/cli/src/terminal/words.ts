import { isVerbose } from './output.js';
import { dim, green, red, yellow, type Text } from './text.js';

const SHORT_ID_LENGTH = 8;
const BAR_CELLS = 10;
/** Of a list that is only context. `--verbose` shows it whole. */
const MAX_SHOWN = 30;

export const NS_PER_MS = 1e6;

export function shortId(id: string): string {
  return isVerbose() ? id : id.slice(0, SHORT_ID_LENGTH);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** In its two largest units: `1h30m`. */
export function duration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.max(Math.round(ms / 1000), 0);
  const amounts = { d: seconds / 86_400, h: (seconds / 3600) % 24, m: (seconds / 60) % 60, s: seconds % 60 };
  const parts = Object.entries(amounts).map(([unit, amount]) => (amount < 1 ? '' : `${Math.floor(amount)}${unit}`));
  const first = parts.findIndex(Boolean);
  return first < 0 ? '0s' : parts.slice(first, first + 2).join('');
}

/** The API gives some times in RFC 3339, and others in Unix nanoseconds. */
export type Moment = string | number;

export const msOf = (time: Moment): number => (typeof time === 'string' ? Date.parse(time) : time / NS_PER_MS);

/** In the local zone. */
export function timestamp(time: Moment): string {
  const date = new Date(msOf(time));
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

export function timeOfDay(time: Moment = Date.now() * NS_PER_MS): string {
  return timestamp(time).slice('2000-01-01 '.length);
}

/** `5m ago` or `in 1h`, and the time itself with `--verbose`. */
export function when(time: Moment | null | undefined): string {
  if (!time) return '';
  if (isVerbose()) return timestamp(time);
  const agoSeconds = Math.round((Date.now() - msOf(time)) / 1000);
  const span = duration(Math.abs(agoSeconds) * 1000);
  return agoSeconds < 0 ? `in ${span}` : `${/^\d+./.exec(span)?.[0]} ago`;
}

export function size(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export const mebibytes = (count: number): string => size(count * 2 ** 20);

export function gauge(used: number, total: number): Text {
  const share = total > 0 ? used / total : 0;
  const full = Math.min(Math.round(share * BAR_CELLS), BAR_CELLS);
  const paint = share >= 0.9 ? yellow : green;
  return [paint('█'.repeat(full)), dim('░'.repeat(BAR_CELLS - full)), `${Math.round(share * 100)}%`.padStart(5)];
}

const TONES: readonly (readonly [RegExp, (text: Text) => Text])[] = [
  [/^(running|ready|successful|healthy|success|passing|active|alive|eligible)$/, green],
  [/^(failed|failure|failing|lost|down|unhealthy)$/, red],
  [/^(complete|dead|stopped|cancell?ed)$/, dim],
];

/** A status in its colour. Any other is on its way somewhere. */
export function status(word: string): Text {
  return (TONES.find(([pattern]) => pattern.test(word))?.[1] ?? yellow)(word);
}

/** The lines of the first items, and how many were left out. */
export function abridged<Item>(items: readonly Item[], linesOf: (items: readonly Item[]) => Text[]): Text[] {
  if (isVerbose() || items.length <= MAX_SHOWN) return linesOf(items);
  return [...linesOf(items.slice(0, MAX_SHOWN)), dim(`and ${items.length - MAX_SHOWN} more; --verbose shows all`)];
}

export function assignments(values: Readonly<Record<string, string>> | null | undefined): string {
  return Object.entries(values ?? {})
    .map(([key, value]) => `${key}=${value}`)
    .join(', ');
}
