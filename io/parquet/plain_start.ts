import type { TextData } from "../../columns/column_data.ts";
import { textSize } from "../../columns/text/texts.ts";
import { type PlaceTask, TextRoom } from "./join_texts.ts";
import type { Part } from "./pieces.ts";
import { joinRows } from "./tasks.ts";
import type { Threads } from "./threads.ts";

/** A damaged footer may claim any size, so no more than this many bytes for a stored one is believed. */
const MOST_GAIN = 16;

/**
 * Copies a column's first parts into place as they come, for as long as they are plain text. Their
 * memory then serves later parts, where fresh memory would cost more than decoding does.
 */
export class PlainStart {
  readonly #size: number;
  readonly #placed: TextData[] = [];
  readonly #copies: Promise<unknown>[] = [];
  #room: TextRoom | undefined;
  #ended = false;

  /** `codes` has a row for each of the column's, and its kind of memory is the one to use. */
  constructor(readonly threads: Threads, readonly codes: Int32Array, parts: readonly Part[]) {
    this.#size = parts.flatMap((part) => part.kind === "stored" ? part.chunks : [])
      .reduce((sum, { size, fullSize }) => sum + Math.min(fullSize, MOST_GAIN * size), 0);
  }

  /** Whether it has taken `part`. Once it refuses one, it refuses all. */
  take(part: TextData): boolean {
    const { codes, threads } = this, end = (this.#room?.end ?? 0) + textSize(part.texts);
    this.#ended ||= part.codes !== null || end > this.#size;
    if (this.#ended) return false;
    this.#room ??= new TextRoom(codes, codes.length, this.#size);
    const task: PlaceTask = { copy: this.#room.add(part.texts), coded: false, recoding: 0 };
    this.#placed.push({ ...part, texts: this.#room.texts });
    this.#copies.push(threads.runSoon(task));
    return true;
  }

  /** What it has taken, as one part or none. */
  async parts(): Promise<TextData[]> {
    if (this.#room === undefined) return [];
    await Promise.all(this.#copies);
    return [{ ...this.#placed.at(-1)!, ...joinRows(this.#placed) }];
  }
}
