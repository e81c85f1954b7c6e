const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

export const byName = new Intl.Collator('en', { numeric: true }).compare;
export const shortId = (id: string): string => id.slice(0, 8);
export const number = (value: number): string => NUMBER.format(value);
export const memory = (mib: number): string => (mib < 1024 ? `${number(mib)} MiB` : `${number(mib / 1024)} GiB`);
export const cpu = (mhz: number): string => (mhz < 1000 ? `${number(mhz)} MHz` : `${number(mhz / 1000)} GHz`);

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** In its largest unit. */
export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? ['s', 1000];
  return `${Math.floor(ms / size)} ${unit}`;
}

/** The API gives a time in RFC 3339, or in nanoseconds. */
export function msOf(time: string | number): number {
  return typeof time === 'string' ? Date.parse(time) : time / 1e6;
}

export function clock(ms: number): string {
  return new Date(ms).toLocaleTimeString('en', { hourCycle: 'h23' });
}

export function dateAndTime(ms: number): string {
  return new Date(ms).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
}

export function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** Whether each word of a filter is in some of the texts. */
export function matches(filter: string, texts: readonly string[]): boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
}
