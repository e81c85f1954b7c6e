/** Reads the types of Kafka's protocol, and throws rather than read past the end. */
export class Bytes {
  private at = 0;

  constructor(private readonly buffer: Buffer) {}

  get left(): number {
    return this.buffer.length - this.at;
  }

  take(length: number): Buffer {
    if (length < 0 || length > this.left) throw new RangeError('its bytes end early');
    return this.buffer.subarray(this.at, (this.at += length));
  }

  skip(length: number): this {
    this.take(length);
    return this;
  }

  int8(): number {
    return this.buffer.readInt8(this.at++);
  }

  int16(): number {
    return this.take(2).readInt16BE();
  }

  int32(): number {
    return this.take(4).readInt32BE();
  }

  int64(): number {
    return Number(this.take(8).readBigInt64BE());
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
}
