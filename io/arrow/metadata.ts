const NODE_BYTES = 16;
const MAX_DEPTH = 200;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export interface FieldName {
  readonly name: string;
  /** The number of its type, and where that lies in the whole buffer. */
  readonly typeId: number;
  readonly typeAt: number;
  readonly children: readonly FieldName[];
}

/** What apache-arrow loses of a schema: its byte order, and a BOM at the start of a name. */
export interface SchemaFacts {
  readonly bigEndian: boolean;
  readonly fields: readonly FieldName[];
}

/** One FlatBuffer. A read outside it throws. */
export class Metadata {
  readonly view: DataView;
  readonly root: number;
  /** Together, its vectors cannot be larger than it is. */
  #room: number;

  constructor(whole: DataView, start: number, size: number) {
    this.view = new DataView(whole.buffer, whole.byteOffset + start, size);
    this.root = this.follow(0);
    this.#room = size;
  }

  long(at: number): number {
    return Number(this.view.getBigUint64(at, true));
  }

  slot(table: number, slot: number): number | undefined {
    const { view } = this, layout = table - view.getInt32(table, true), entry = 4 + 2 * slot;
    const offset = entry < view.getUint16(layout, true) ? view.getInt16(layout + entry, true) : 0;
    return offset === 0 ? undefined : table + offset;
  }

  child(table: number, slot: number): number {
    return this.follow(this.slot(table, slot) ?? -1);
  }

  /** The position of each item of a vector. */
  items(table: number, slot: number, itemBytes = 4): number[] {
    if (this.slot(table, slot) === undefined) return [];
    const start = this.child(table, slot), length = this.view.getUint32(start, true);
    if ((this.#room -= length * itemBytes) < 0) throw new SyntaxError("a count is too large");
    return Array.from({ length }, (_, i) => start + 4 + i * itemBytes);
  }

  /** Slots are numbered as in Schema.fbs. */
  schema(schema: number): SchemaFacts {
    const order = this.slot(schema, 0);
    return {
      bigEndian: order !== undefined && this.view.getInt16(order, true) !== 0,
      fields: this.#fields(schema, 1, 0),
    };
  }

  checkBatch(batch: number): void {
    const stated = this.slot(batch, 0), rows = stated === undefined ? 0 : this.long(stated);
    const lengths = this.items(batch, 1, NODE_BYTES).map((node) => this.long(node));
    if ((lengths[0] ?? rows) !== rows || lengths.some((length) => length >= 2 ** 31)) {
      throw new SyntaxError("a batch is not of its stated length");
    }
    this.items(batch, 2, NODE_BYTES);
    this.items(batch, 4, 8);
  }

  /** A schema and a field both have their fields in one slot, and their metadata in the next. */
  #fields(table: number, slot: number, depth: number): FieldName[] {
    if (depth > MAX_DEPTH) throw new SyntaxError("its types nest too deep");
    this.items(table, slot + 1);
    return this.items(table, slot).map((item) => {
      const field = this.follow(item);
      const at = this.slot(field, 2);
      return {
        name: this.text(field, 0),
        typeId: at === undefined ? 0 : this.view.getUint8(at),
        typeAt: this.view.byteOffset + (at ?? 0),
        children: this.#fields(field, 5, depth + 1),
      };
    });
  }

  text(table: number, slot: number): string {
    if (this.slot(table, slot) === undefined) return "";
    const { view } = this, start = this.child(table, slot), length = view.getUint32(start, true);
    return decoder.decode(new Uint8Array(view.buffer, view.byteOffset + start + 4, length));
  }

  follow(at: number): number {
    return at + this.view.getInt32(at, true);
  }
}
