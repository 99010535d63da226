import { quote } from "../../columns/show_value.ts";
import { codecs } from "../../platform/codecs.ts";
import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";

export const FORMAT = "an Excel workbook";

/** The most that one part of a workbook, such as a sheet, may take once it is unpacked. */
export const MAX_UNPACKED_BYTES = 2 * 2 ** 30;

const END = 0x06054b50, END_64 = 0x07064b50, ENTRY = 0x02014b50, WIDE = 0xffffffff;
const STORED = 0, DEFLATED = 8;
/** Deflate may make a thousand times this of one piece. */
const PIECE_BYTES = 2 ** 16;

interface Entry {
  readonly method: number;
  readonly checksum: number;
  readonly size: number;
  readonly packed: Uint8Array;
}

function entriesOf(bytes: Uint8Array, view: DataView, end: number): Map<string, Entry> {
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));
  const entries = new Map<string, Entry>();
  let at = end >= 20 && u32(end - 20) === END_64 ? u64(u64(end - 12) + 48) : u32(end + 16);
  for (; u32(at) === ENTRY; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    const extras = at + 46 + u16(at + 28);
    let wide = extras;
    while (wide < extras + u16(at + 30) && u16(wide) !== 1) wide += 4 + u16(wide + 2);
    const [size, packedSize, header] = [24, 20, 42]
      .map((field) => u32(at + field) === WIDE ? u64((wide += 8) - 4) : u32(at + field));
    const start = header + 30 + u16(header + 26) + u16(header + 28);
    const name = new TextDecoder().decode(bytes.subarray(at + 46, extras));
    entries.set(name.replaceAll("\\", "/").toLowerCase(), {
      // Bit 0 of the flags marks encryption, which is no method that is read here.
      method: u16(at + 8) & 1 ? -1 : u16(at + 10),
      checksum: u32(at + 16),
      size,
      packed: bytes.subarray(start, start + packedSize),
    });
  }
  return entries;
}

/** The parts of a zip file, whose names ignore case. */
export class Archive {
  readonly #entries: Map<string, Entry>;

  constructor(readonly label: string, bytes: Uint8Array, readonly signal?: AbortSignal) {
    if (markAt(bytes, 0, 4) === "\xd0\xcf\x11\xe0") {
      throw new SyntaxError(
        `Cannot read ${label}: it is an old .xls workbook, or has a password. Save it as .xlsx with none`,
      );
    }
    if (markAt(bytes, 0, 2) !== "PK") throw wrongFormat(label, FORMAT, bytes);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let end = bytes.length - 22;
    while (end >= 0 && view.getUint32(end, true) !== END) end--;
    if (end < 0) throw truncatedFile(label, FORMAT);
    try {
      this.#entries = entriesOf(bytes, view, end);
    } catch (cause) {
      throw this.damaged(new Error("its list of parts points outside it", { cause }));
    }
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  damaged(cause: unknown): SyntaxError {
    return damagedFile(this.label, FORMAT, cause);
  }

  /** A part's text, a piece at a time. */
  async *text(name: string): AsyncGenerator<string> {
    const entry = this.#entries.get(name.toLowerCase());
    if (entry === undefined) throw this.damaged(`it has no part ${quote(name)}`);
    if (entry.size > MAX_UNPACKED_BYTES) {
      throw new RangeError(
        `Cannot read ${this.label}: its part ${quote(name)} unpacks to ` +
          `${
            entry.size.toLocaleString("en-US")
          } bytes, and the limit is 2 GiB. Save the sheet as CSV`,
      );
    }
    const decoder = new TextDecoder("utf-8", { fatal: true });
    let size = 0, checksum = 0;
    try {
      for await (const piece of unpacked(entry)) {
        this.signal?.throwIfAborted();
        if ((size += piece.length) > entry.size) throw new Error("a part is larger than it says");
        checksum = codecs.crc32(piece, checksum);
        yield decoder.decode(piece, { stream: true });
      }
    } catch (cause) {
      this.signal?.throwIfAborted();
      throw this.damaged(cause);
    }
    if (checksum !== entry.checksum) throw this.damaged(`the checksum of ${quote(name)} is wrong`);
  }
}

function unpacked({ method, packed }: Entry): ReadableStream<Uint8Array> {
  if (method !== STORED && method !== DEFLATED) {
    throw new Error("encryption, or a rare compression");
  }
  let at = 0;
  const pieces = new ReadableStream<Uint8Array<ArrayBuffer>>({
    pull(stream) {
      if (at >= packed.length) stream.close();
      else stream.enqueue(new Uint8Array(packed.subarray(at, at += PIECE_BYTES)));
    },
  });
  return method === STORED ? pieces : pieces.pipeThrough(new DecompressionStream("deflate-raw"));
}
