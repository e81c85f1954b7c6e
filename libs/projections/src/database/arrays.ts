export type Value = string | number | boolean | null;

const TYPE_IDS = { text: 25, bigint: 20, integer: 23, boolean: 16 };
export type ElementType = keyof typeof TYPE_IDS;

/** The number of dimensions, whether there are nulls, the type, the length and the first index. */
const HEAD_BYTES = 20;
const LENGTH_BYTES = 4;
const FIXED_BYTES = { bigint: 8, integer: 4, boolean: 1 };

function sizeOf(type: ElementType, value: Value): number {
  if (value === null) return 0;
  return type === 'text' ? Buffer.byteLength(String(value)) : FIXED_BYTES[type];
}

/** A parameter in Postgres's binary form. As text, every quote of a row's JSON would be escaped here and parsed there. */
export function arrayOf(type: ElementType, values: readonly Value[]): Buffer {
  let size = HEAD_BYTES;
  for (const value of values) size += LENGTH_BYTES + sizeOf(type, value);
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  for (const field of [1, 1, TYPE_IDS[type], values.length, 1]) at = bytes.writeInt32BE(field, at);
  for (const value of values) {
    const start = at + LENGTH_BYTES;
    let end = start;
    if (value !== null) end = write(bytes, start, type, value);
    bytes.writeInt32BE(value === null ? -1 : end - start, at);
    at = end;
  }
  return bytes;
}

/** Returns where the value ends. */
function write(bytes: Buffer, at: number, type: ElementType, value: NonNullable<Value>): number {
  switch (type) {
    case 'text':
      return at + bytes.write(String(value), at);
    case 'bigint':
      return bytes.writeBigInt64BE(BigInt(value), at);
    case 'integer':
      return bytes.writeInt32BE(Number(value), at);
    case 'boolean':
      return bytes.writeUInt8(Number(value), at);
  }
}
