// Consul's keys, kept in variables under `consul/`.
import { isAtOrUnder } from './paths.js';

export type Items = ReadonlyMap<string, string>;

export const pathOfConsulKey = (key: string): string => (key === '' ? 'consul' : `consul/${key}`);

function wholeValueOf(items: Items | undefined): string | undefined {
  return items?.size === 1 ? [...items.values()][0] : items?.get('value');
}

/** The key `a/b` is the item `value`, or the only item, of `consul/a/b`; or else the item `b` of `consul/a`. */
export function consulKey(key: string, itemsAt: (path: string) => Items | undefined): string | undefined {
  const path = pathOfConsulKey(key);
  const slash = path.lastIndexOf('/');
  return wholeValueOf(itemsAt(path)) ?? itemsAt(path.slice(0, slash))?.get(path.slice(slash + 1));
}

/** The keys under `prefix`, without it, in order. An item that is its variable's whole value is listed only as that. */
export function consulKeys(
  prefix: string,
  paths: readonly string[],
  itemsAt: (path: string) => Items | undefined,
): [key: string, value: string][] {
  const top = pathOfConsulKey(prefix);
  const keys = new Map<string, string>();
  // A variable sorts after the one above it, and so wins over that one's item.
  for (const path of paths.filter((each) => isAtOrUnder(each, top)).sort()) {
    const items = itemsAt(path) ?? new Map<string, string>();
    const whole = path === top ? undefined : wholeValueOf(items);
    if (whole !== undefined) keys.set(path, whole);
    if (whole !== undefined && items.size === 1) continue;
    for (const [name, value] of items) if (name !== 'value') keys.set(`${path}/${name}`, value);
  }
  return [...keys].sort(([a], [b]) => (a < b ? -1 : 1)).map(([path, value]) => [path.slice(top.length + 1), value]);
}
