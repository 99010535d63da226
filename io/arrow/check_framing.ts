import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";

const FILE_MARK = "ARROW1", MESSAGE_MARK = "\xff\xff\xff\xff";
const BLOCK_BYTES = 24, NODE_BYTES = 16;
const SCHEMA = 1, DICTIONARY = 2, BATCH = 3;
const MAX_DEPTH = 200;

/**
 * Throws unless `bytes` are one whole IPC file or stream. apache-arrow takes a stream that is cut
 * between batches for a whole one, and on damaged metadata it hangs or runs out of memory.
 */
export function checkFraming(bytes: Uint8Array, label: string): void {
  const isFile = markAt(bytes, 0, FILE_MARK.length) === FILE_MARK;
  if (!isFile && markAt(bytes, 0, 4) !== MESSAGE_MARK) throw wrongFormat(label, "Arrow", bytes);
  const end = isFile ? FILE_MARK : `${MESSAGE_MARK}\0\0\0\0`;
  if (bytes.length <= 16 || markAt(bytes, bytes.length - end.length, end.length) !== end) {
    throw truncatedFile(label, "Arrow");
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    if (isFile) checkFile(view);
    else checkStream(view);
  } catch (error) {
    throw damagedFile(label, "Arrow", error);
  }
}

function checkFile(view: DataView): void {
  const end = view.byteLength - FILE_MARK.length - 4, size = view.getUint32(end, true);
  const footer = new Metadata(view, end - size, size);
  footer.checkSchema(footer.child(footer.root, 1));
  for (const [slot, kind] of [[2, DICTIONARY], [3, BATCH]]) {
    for (const block of footer.items(footer.root, slot, BLOCK_BYTES)) {
      checkMessage(view, footer.long(block), [kind]);
    }
  }
}

function checkStream(view: DataView): void {
  let at = checkSchemaMessage(view);
  while (view.getUint32(at + 4, true) !== 0) at = checkMessage(view, at, [DICTIONARY, BATCH]);
  if (at + 8 < view.byteLength) throw new SyntaxError("it holds several streams end to end");
}

/** Throws unless `view` begins with a sound schema. Gives the position after it. */
export function checkSchemaMessage(view: DataView): number {
  return checkMessage(view, 0, [SCHEMA]);
}

/** Gives the position after the message's body. Slots are numbered as in Message.fbs. */
function checkMessage(view: DataView, at: number, kinds: readonly number[]): number {
  if (view.getInt32(at, true) !== -1) throw new SyntaxError("a message is out of place");
  const size = view.getUint32(at + 4, true), message = new Metadata(view, at + 8, size);
  const { root } = message, header = message.child(root, 2);
  message.items(root, 4);
  const kind = message.view.getUint8(message.slot(root, 1)!), body = message.slot(root, 3);
  if (!kinds.includes(kind)) throw new SyntaxError("a message is of the wrong kind");
  if (kind === SCHEMA) message.checkSchema(header);
  else message.checkBatch(kind === DICTIONARY ? message.child(header, 1) : header);
  return at + 8 + size + (body === undefined ? 0 : message.long(body));
}

/** One FlatBuffer. A read outside it throws. */
class Metadata {
  readonly view: DataView;
  readonly root: number;
  /** Together, its vectors cannot be larger than it is. */
  #room: number;

  constructor(whole: DataView, start: number, size: number) {
    this.view = new DataView(whole.buffer, whole.byteOffset + start, size);
    this.root = this.#follow(0);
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
    return this.#follow(this.slot(table, slot) ?? -1);
  }

  /** The position of each item of a vector. */
  items(table: number, slot: number, itemBytes = 4): number[] {
    if (this.slot(table, slot) === undefined) return [];
    const start = this.child(table, slot), length = this.view.getUint32(start, true);
    if ((this.#room -= length * itemBytes) < 0) throw new SyntaxError("a count is too large");
    return Array.from({ length }, (_, i) => start + 4 + i * itemBytes);
  }

  checkSchema(schema: number): void {
    this.#checkFields(schema, 1, 0);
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
  #checkFields(table: number, slot: number, depth: number): void {
    if (depth > MAX_DEPTH) throw new SyntaxError("its types nest too deep");
    this.items(table, slot + 1);
    for (const item of this.items(table, slot)) this.#checkFields(this.#follow(item), 5, depth + 1);
  }

  #follow(at: number): number {
    return at + this.view.getInt32(at, true);
  }
}
