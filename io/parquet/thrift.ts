// Thrift's compact protocol, in which a Parquet footer is written. Each value keeps its wire type, so
// that a footer can be changed and written again with the fields that Lacuna knows nothing of.

/** The wire types. */
export const WIRE = {
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  set: 10,
  struct: 12,
} as const;

interface List {
  readonly wire: number;
  readonly items: readonly Value[];
}

/** An integer is a number, which is exact for every size and count; a double stays as its bytes. */
type Value = number | Uint8Array | List | Struct;

const MAX_DEPTH = 32;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** An immutable struct, whose fields are known by number. */
export class Struct {
  constructor(readonly fields: ReadonlyMap<number, readonly [wire: number, Value]> = new Map()) {}

  number(id: number): number | undefined {
    const value = this.fields.get(id)?.[1];
    return typeof value === "number" ? value : undefined;
  }

  bytes(id: number): Uint8Array | undefined {
    const value = this.fields.get(id)?.[1];
    return value instanceof Uint8Array ? value : undefined;
  }

  text(id: number): string {
    return decoder.decode(this.bytes(id));
  }

  /** An absent struct reads as an empty one. */
  struct(id: number): Struct {
    const value = this.fields.get(id)?.[1];
    return value instanceof Struct ? value : new Struct();
  }

  structs(id: number): Struct[] {
    const value = this.fields.get(id)?.[1] as Partial<List> | undefined;
    return value?.wire === WIRE.struct ? value.items as Struct[] : [];
  }

  with(id: number, wire: number, value: Value): Struct {
    return new Struct(new Map(this.fields).set(id, [wire, value]));
  }

  withStructs(id: number, items: readonly Struct[]): Struct {
    return this.with(id, WIRE.list, { wire: WIRE.struct, items });
  }

  without(...ids: number[]): Struct {
    return new Struct(new Map([...this.fields].filter(([id]) => !ids.includes(id))));
  }
}

export function decodeStruct(bytes: Uint8Array): Struct {
  let at = 0;
  const need = (count: number): number => {
    if (count > bytes.length - at) throw new SyntaxError("its footer ends too soon");
    return count;
  };
  const byte = (): number => bytes[at += need(1), at - 1];
  const take = (count: number): Uint8Array => bytes.subarray(at, at += need(count));
  const unsigned = (): number => {
    for (let value = 0, scale = 1;; scale *= 128) {
      const next = byte();
      value += (next & 127) * scale;
      if (next < 128 && scale <= 2 ** 63) return value;
    }
  };
  const signed = (): number => {
    const value = unsigned();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  };
  const read = (wire: number, depth: number): Value => {
    if (depth > MAX_DEPTH) throw new SyntaxError("its footer nests too deep");
    if (wire >= WIRE.true && wire <= WIRE.byte) return byte();
    if (wire >= WIRE.i16 && wire <= WIRE.i64) return signed();
    if (wire === WIRE.double) return take(8);
    if (wire === WIRE.binary) return take(unsigned());
    if (wire === WIRE.list || wire === WIRE.set) {
      const head = byte(), length = need(head >> 4 === 15 ? unsigned() : head >> 4);
      return { wire: head & 15, items: Array.from({ length }, () => read(head & 15, depth + 1)) };
    }
    if (wire !== WIRE.struct) throw new SyntaxError("its footer is not Thrift");
    const fields = new Map<number, [number, Value]>();
    for (let id = 0, head; (head = byte()) !== 0;) {
      id = head >> 4 === 0 ? signed() : id + (head >> 4);
      // A boolean field is all in its wire type.
      fields.set(id, [head & 15, (head & 15) <= WIRE.false ? 0 : read(head & 15, depth + 1)]);
    }
    return new Struct(fields);
  };
  return read(WIRE.struct, 0) as Struct;
}

export function encodeStruct(struct: Struct): Uint8Array {
  const bytes: number[] = [];
  const unsigned = (value: number): void => {
    for (; value >= 128; value = Math.floor(value / 128)) bytes.push(value % 128 + 128);
    bytes.push(value);
  };
  const signed = (value: number): void => unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  const write = (wire: number, value: Value): void => {
    if (typeof value === "number") {
      return wire <= WIRE.byte ? void bytes.push(value) : signed(value);
    }
    if (value instanceof Uint8Array) {
      if (wire === WIRE.binary) unsigned(value.length);
      return value.forEach((byte) => bytes.push(byte));
    }
    if (!(value instanceof Struct)) {
      bytes.push(Math.min(value.items.length, 15) << 4 | value.wire);
      if (value.items.length >= 15) unsigned(value.items.length);
      return value.items.forEach((item) => write(value.wire, item));
    }
    let last = 0;
    for (const [id, [wire, field]] of [...value.fields].sort(([a], [b]) => a - b)) {
      const near = id > last && id - last <= 15;
      bytes.push(near ? id - last << 4 | wire : wire);
      if (!near) signed(id);
      if (wire > WIRE.false) write(wire, field);
      last = id;
    }
    bytes.push(0);
  };
  write(WIRE.struct, struct);
  return new Uint8Array(bytes);
}
