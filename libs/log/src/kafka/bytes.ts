/** Reads the types of Kafka's protocol, and throws rather than read past the end. */
export class Bytes {
  private at = 0;

  constructor(private readonly buffer: Buffer) {}

  get left(): number {
    return this.buffer.length - this.at;
  }

  take(length: number): Buffer {
    return this.buffer.subarray(this.pass(length), this.at);
  }

  skip(length: number): this {
    this.pass(length);
    return this;
  }

  int8(): number {
    return this.buffer.readInt8(this.at++);
  }

  int16(): number {
    return this.buffer.readInt16BE(this.pass(2));
  }

  int32(): number {
    return this.buffer.readInt32BE(this.pass(4));
  }

  int64(): number {
    return this.int32() * 2 ** 32 + this.buffer.readUInt32BE(this.pass(4));
  }

  unsignedVarint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.int8();
      value += (byte & 0x7f) * scale;
      if (byte >= 0) return value;
    }
  }

  varint(): number {
    const zigzag = this.unsignedVarint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  varintBytes(): Buffer | null {
    const length = this.varint();
    return length < 0 ? null : this.take(length);
  }

  /** The length of a compact string or array. Null counts as empty. */
  compactLength(): number {
    return Math.max(0, this.unsignedVarint() - 1);
  }

  skipCompactString(): this {
    return this.skip(this.compactLength());
  }

  skipTaggedFields(): this {
    for (let left = this.unsignedVarint(); left > 0; left--) {
      this.unsignedVarint();
      this.skip(this.unsignedVarint());
    }
    return this;
  }

  /** Returns where those bytes begin. */
  private pass(length: number): number {
    if (length < 0 || length > this.left) throw new RangeError('its bytes end early');
    return (this.at += length) - length;
  }
}
