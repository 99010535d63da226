import { viewOf } from "../../../columns/text/utf8.ts";

/** A position in a page. Nothing is read past the end. */
export class Cursor {
  readonly view: DataView;
  at = 0;

  constructor(readonly bytes: Uint8Array) {
    this.view = viewOf(bytes);
  }

  /** Moves past `size` bytes, and gives where they start. */
  skip(size: number): number {
    if (!(size >= 0 && size <= this.bytes.length - this.at)) {
      throw new SyntaxError("a page ends too soon");
    }
    return (this.at += size) - size;
  }

  take(size: number): Uint8Array {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  byte(): number {
    return this.bytes[this.skip(1)];
  }

  /** The bytes that follow their own count in four. */
  sized(): Uint8Array {
    return this.take(this.view.getUint32(this.skip(4), true));
  }

  /** Seven bits a byte, low bits first. */
  varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 64; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new SyntaxError("a number is too long");
  }
}
