/**
 * How much text one interpolator may put in place of references. Values can quote each other, so a small job could
 * otherwise fill a node's memory. Linux gives a process 2 MiB for arguments and environment together.
 */
const MAX_INSERTED_CHARACTERS = 4 * 1024 * 1024;
const REFERENCE = /\$\{([^${}]+)\}/g;

export type Variables = ReadonlyMap<string, string>;
export type Interpolator = (text: string) => string;

export const asVariableName = (text: string): string => text.replace(/[^\w.]/g, '_');

/** Job files spell a port label or a meta key either way: `${NOMAD_PORT_my-http}` or `${NOMAD_PORT_my_http}`. */
function lookUp(scopes: readonly Variables[], name: string): string | undefined {
  const valueOf = (key: string): string | undefined => scopes.find((scope) => scope.has(key))?.get(key);
  return valueOf(name) ?? (name.startsWith('NOMAD_') ? valueOf(asVariableName(name)) : undefined);
}

/** Fills in `${name}` from the first scope that has it. An unknown name stays as written, and values are not rescanned. */
export function interpolator(...scopes: readonly Variables[]): Interpolator {
  let inserted = 0;
  return (text) =>
    text.replace(REFERENCE, (reference, name: string) => {
      const value = lookUp(scopes, name) ?? reference;
      inserted += value.length;
      if (inserted <= MAX_INSERTED_CHARACTERS) return value;
      throw new RangeError(`The \${...} references expand to more than ${MAX_INSERTED_CHARACTERS} characters`);
    });
}
