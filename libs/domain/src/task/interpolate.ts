/**
 * How much text one interpolator may put in place of references. Values can quote each other, so a small job could
 * otherwise fill a node's memory. Linux gives a process 2 MiB for arguments and environment together.
 */
const MAX_INSERTED_CHARACTERS = 4 * 1024 * 1024;
const REFERENCE = /\$\{([^${}]+)\}/g;

export type Variables = ReadonlyMap<string, string>;
export type Interpolator = (text: string) => string;

/** Fills in `${name}` from the first scope that has it. An unknown name stays as written, and values are not rescanned. */
export function interpolator(...scopes: readonly Variables[]): Interpolator {
  let inserted = 0;
  return (text) =>
    text.replace(REFERENCE, (reference, name: string) => {
      const value = scopes.find((scope) => scope.has(name))?.get(name) ?? reference;
      inserted += value.length;
      if (inserted <= MAX_INSERTED_CHARACTERS) return value;
      throw new RangeError(`The \${...} references expand to more than ${MAX_INSERTED_CHARACTERS} characters`);
    });
}
