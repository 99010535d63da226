import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";
import { Metadata, type SchemaFacts } from "./metadata.ts";

const FILE_MARK = "ARROW1";
const BLOCK_BYTES = 24;
const SCHEMA = 1, DICTIONARY = 2, BATCH = 3;

export interface Framing extends SchemaFacts {
  /** Whether it is a stream that stops after a whole message, with no end marker. */
  readonly unended: boolean;
}

/** A message runs past the end of the bytes. */
class CutShort extends SyntaxError {}

/**
 * Throws unless `bytes` are one IPC file or stream of whole messages. On damaged metadata
 * apache-arrow hangs or runs out of memory.
 */
export function checkFraming(bytes: Uint8Array, label: string): Framing {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isFile = markAt(bytes, 0, FILE_MARK.length) === FILE_MARK;
  if (!isFile && !beginsAsStream(view)) throw wrongFormat(label, "Arrow", bytes);
  const last = markAt(bytes, bytes.length - FILE_MARK.length, FILE_MARK.length);
  if (bytes.length <= 16 || isFile && last !== FILE_MARK) throw truncatedFile(label, "Arrow");
  let framing: Framing;
  try {
    framing = isFile ? checkFile(view) : checkStream(view);
  } catch (error) {
    if (error instanceof CutShort && !isFile) throw truncatedFile(label, "Arrow");
    throw damagedFile(label, "Arrow", error);
  }
  if (!framing.bigEndian) return framing;
  throw new SyntaxError(
    `Cannot read ${label} as Arrow: its byte order is big-endian, and Lacuna reads little-endian`,
  );
}

/** Before Arrow 0.15 a stream had no mark, so only a sound first message tells it. */
function beginsAsStream(view: DataView): boolean {
  try {
    return view.getInt32(0, true) === -1 || checkSchemaMessage(view) > 0;
  } catch {
    return false;
  }
}

function checkFile(view: DataView): Framing {
  const end = view.byteLength - FILE_MARK.length - 4, size = view.getUint32(end, true);
  const footer = new Metadata(view, end - size, size);
  const schema = footer.schema(footer.child(footer.root, 1));
  for (const [slot, kind] of [[2, DICTIONARY], [3, BATCH]]) {
    for (const block of footer.items(footer.root, slot, BLOCK_BYTES)) {
      checkMessage(view, footer.long(block), [kind]);
    }
  }
  return { ...schema, unended: false };
}

function checkStream(view: DataView): Framing {
  let { end, schema } = checkMessage(view, 0, [SCHEMA]);
  while (end < view.byteLength) {
    const { start, size } = prefixAt(view, end);
    if (size === 0) {
      if (start < view.byteLength) throw new SyntaxError("it holds several streams end to end");
      return { ...schema!, unended: false };
    }
    end = checkMessage(view, end, [DICTIONARY, BATCH]).end;
  }
  return { ...schema!, unended: true };
}

/** Throws unless `view` begins with a sound schema. Gives the position after it. */
function checkSchemaMessage(view: DataView): number {
  return checkMessage(view, 0, [SCHEMA]).end;
}

/** Where a message's metadata lies. Its size follows -1, or in the old framing stands alone. */
function prefixAt(view: DataView, at: number): { start: number; size: number } {
  const start = at + (at + 4 <= view.byteLength && view.getInt32(at, true) === -1 ? 8 : 4);
  const size = start <= view.byteLength ? view.getUint32(start - 4, true) : Infinity;
  if (start + size > view.byteLength) throw new CutShort("a message is out of place");
  return { start, size };
}

/** Slots are numbered as in Message.fbs. */
function checkMessage(
  view: DataView,
  at: number,
  kinds: readonly number[],
): { end: number; schema?: SchemaFacts } {
  const { start, size } = prefixAt(view, at), message = new Metadata(view, start, size);
  const { root } = message, header = message.child(root, 2);
  message.items(root, 4);
  const kind = message.view.getUint8(message.slot(root, 1)!), body = message.slot(root, 3);
  if (!kinds.includes(kind)) throw new SyntaxError("a message is of the wrong kind");
  const end = start + size + (body === undefined ? 0 : message.long(body));
  if (end > view.byteLength) throw new CutShort("a message is too long");
  if (kind === SCHEMA) return { end, schema: message.schema(header) };
  message.checkBatch(kind === DICTIONARY ? message.child(header, 1) : header);
  return { end };
}
