import { labelOf, openFile } from "./source.ts";

/** Some bytes of a local file. */
export interface FileRange {
  readonly path: string;
  readonly offset: number;
  readonly bytes: number;
}

/** Large enough to repay a call, and small enough to be in the processor's cache when it is used. */
export const PIECE_BYTES = 4 * 2 ** 20;
/** A device takes bytes about as fast as two threads read them. More ride out a slow disk. */
const READS_AHEAD = 8;

/** One read at a time, into memory that it keeps. */
class Slot {
  #buffer = new Uint8Array(0);
  #open?: { readonly path: string; readonly file: Awaited<ReturnType<typeof openFile>> };

  async read({ path, offset, bytes }: FileRange): Promise<Uint8Array> {
    if (this.#open?.path !== path) {
      this.close();
      this.#open = { path, file: await openFile(path.startsWith("file:") ? new URL(path) : path) };
    }
    if (this.#buffer.length < bytes) this.#buffer = new Uint8Array(bytes);
    const { file } = this.#open, piece = this.#buffer.subarray(0, bytes);
    file.seekSync(offset, 0);
    for (let done = 0; done < bytes;) {
      const count = await file.read(piece.subarray(done));
      if (count === null) {
        throw new Error(`Cannot read ${labelOf(path)}: it changed while it was being read`);
      }
      done += count;
    }
    return piece;
  }

  close(): void {
    this.#open?.file.close();
    this.#open = undefined;
  }
}

function* piecesOf(ranges: Iterable<FileRange>): Generator<FileRange> {
  for (const { path, offset, bytes } of ranges) {
    for (let at = 0; at < bytes; at += PIECE_BYTES) {
      yield { path, offset: offset + at, bytes: Math.min(PIECE_BYTES, bytes - at) };
    }
  }
}

/**
 * Reads ranges in order, several pieces ahead, from the moment that it is made. The runtime gives
 * each read a thread of its own, so no worker has to start.
 */
export class RangeReader implements AsyncDisposable {
  readonly #pieces: Iterator<FileRange>;
  readonly #slots = Array.from({ length: READS_AHEAD }, () => new Slot());
  readonly #reads: { readonly slot: Slot; readonly piece: Promise<Uint8Array> }[] = [];

  constructor(ranges: Iterable<FileRange>) {
    this.#pieces = piecesOf(ranges);
    for (const slot of this.#slots) this.#begin(slot);
  }

  /** Lends `use` each piece of the next range, whose size is `bytes`. */
  async next(bytes: number, use: (piece: Uint8Array, at: number) => void): Promise<void> {
    for (let at = 0; at < bytes; at += PIECE_BYTES) {
      const { slot, piece } = this.#reads.shift()!;
      use(await piece, at);
      this.#begin(slot);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#reads.splice(0).map(({ piece }) => piece));
    for (const slot of this.#slots) slot.close();
  }

  #begin(slot: Slot): void {
    const { done, value } = this.#pieces.next();
    if (done) return;
    const piece = slot.read(value);
    // A failure is thrown when its piece is wanted.
    piece.catch(() => {});
    this.#reads.push({ slot, piece });
  }
}
