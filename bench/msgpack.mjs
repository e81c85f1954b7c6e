// The part of MessagePack that Nomad's RPC uses.

const scratch = Buffer.alloc(1 << 20); // Far larger than any request.

// Encodes the values one after another. A number must be a uint32; use a bigint for anything larger.
export function encode(...values) {
  let at = 0;
  const head = (tag, number) => {
    scratch[at] = tag;
    at = scratch.writeUInt32BE(number, at + 1);
  };
  const write = (item) => {
    if (item === null || item === undefined) scratch[at++] = 0xc0;
    else if (typeof item === 'boolean') scratch[at++] = item ? 0xc3 : 0xc2;
    else if (typeof item === 'number') head(0xce, item);
    else if (typeof item === 'bigint') {
      scratch[at] = 0xd3;
      at = scratch.writeBigInt64BE(item, at + 1);
    } else if (typeof item === 'string') {
      head(0xdb, Buffer.byteLength(item));
      at += scratch.write(item, at);
    } else if (item instanceof Date) {
      const bytes = goTime(item);
      head(0xdb, bytes.length);
      at += bytes.copy(scratch, at);
    } else if (Array.isArray(item)) {
      head(0xdd, item.length);
      item.forEach(write);
    } else {
      head(0xdf, Object.keys(item).length);
      for (const key in item) {
        write(key);
        write(item[key]);
      }
    }
  };
  values.forEach(write);
  return Buffer.from(scratch.subarray(0, at));
}

// Go's binary time: version, seconds since the year 1, nanoseconds, zone offset (-1 is UTC).
function goTime(date) {
  const bytes = Buffer.alloc(15, 1);
  bytes.writeBigInt64BE(BigInt(Math.floor(date / 1000) + 62_135_596_800), 1);
  bytes.writeUInt32BE((date % 1000) * 1e6, 9);
  bytes.writeInt16BE(-1, 13);
  return bytes;
}

const INCOMPLETE = Symbol('incomplete');

// Returns the first `count` values, or undefined if they have not all arrived yet.
// Map entries whose key `keep` turns down are stepped over without being built, which is much cheaper.
export function decode(buffer, count, keep = () => true) {
  let at = 0;
  const take = (length) => {
    if (at + length > buffer.length) throw INCOMPLETE;
    at += length;
    return at - length;
  };
  const uint = (size) => buffer.readUIntBE(take(size), size);
  const string = (length, build) => {
    const start = take(length);
    return build ? buffer.toString('utf8', start, at) : undefined;
  };
  const array = (length, build) => {
    const items = build ? [] : undefined;
    for (let i = 0; i < length; i++) {
      const item = read(build);
      items?.push(item);
    }
    return items;
  };
  const map = (length, build) => {
    if (!build) return array(2 * length, false);
    const fields = {};
    for (let i = 0; i < length; i++) {
      const key = read(true);
      if (keep(key)) fields[key] = read(true);
      else read(false);
    }
    return fields;
  };
  const read = (build) => {
    const tag = buffer[take(1)];
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag - 0x80, build);
    if (tag < 0xa0) return array(tag - 0x90, build);
    if (tag < 0xc0) return string(tag - 0xa0, build);
    if (tag >= 0xe0) return tag - 0x100;
    switch (tag) {
      case 0xc0:
        return null;
      case 0xc2:
        return false;
      case 0xc3:
        return true;
      case 0xc4:
      case 0xd9:
        return string(uint(1), build);
      case 0xc5:
      case 0xda:
        return string(uint(2), build);
      case 0xc6:
      case 0xdb:
        return string(uint(4), build);
      case 0xca:
        return buffer.readFloatBE(take(4));
      case 0xcb:
        return buffer.readDoubleBE(take(8));
      case 0xcc:
        return uint(1);
      case 0xcd:
        return uint(2);
      case 0xce:
        return uint(4);
      case 0xcf:
        return uint(4) * 2 ** 32 + uint(4);
      case 0xd0:
        return buffer.readInt8(take(1));
      case 0xd1:
        return buffer.readInt16BE(take(2));
      case 0xd2:
        return buffer.readInt32BE(take(4));
      case 0xd3:
        return buffer.readInt32BE(take(4)) * 2 ** 32 + uint(4);
      case 0xdc:
        return array(uint(2), build);
      case 0xdd:
        return array(uint(4), build);
      case 0xde:
        return map(uint(2), build);
      case 0xdf:
        return map(uint(4), build);
      default:
        throw new Error(`unsupported MessagePack tag 0x${tag.toString(16)}`);
    }
  };
  try {
    return array(count, true);
  } catch (error) {
    if (error === INCOMPLETE) return undefined;
    throw error;
  }
}
