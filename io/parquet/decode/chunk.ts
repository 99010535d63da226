import { wordsOf } from "../../../columns/column_data.ts";
import { bodyOf, ENCODING, type Page } from "../pages.ts";
import type { Node } from "../schema.ts";
import { ByteValues } from "./byte_values.ts";
import { Cursor } from "./cursor.ts";
import { FixedValues } from "./fixed_values.ts";
import { readRuns, repeats } from "./runs.ts";
import type { Values } from "./values.ts";

/** A leaf's pages, decoded. */
export interface DecodedChunk {
  /** How many levels of each kind there are. */
  readonly count: number;
  /** `null` if every one is the leaf's greatest. */
  readonly definitions: Uint8Array | null;
  /** `null` if the leaf is in no list. */
  readonly repetitions: Uint8Array | null;
  /** A byte for each of the leaf's rows, or `null` if none is missing. */
  readonly present: Uint8Array | null;
  readonly values: Values;
}

/** Decodes `pages`, which lie in `bytes`. Values of one width, or codes, go to `room` if they just fill it. */
export function decodeChunk(
  node: Node,
  pages: readonly Page[],
  bytes: Uint8Array,
  room?: Uint8Array,
): DecodedChunk {
  const { definition, repetition } = node, leaf = node.leaf!;
  let count = 0, size = 0;
  for (const { kind, encoding, count: values, fullSize } of pages) {
    if (kind !== "dictionary") count += values;
    if (encoding !== ENCODING.dictionary) size += fullSize;
  }
  const reader = leaf.width === 0
    ? new ByteValues(count, size, room?.length === 4 * count ? wordsOf(room) : undefined)
    : new FixedValues(
      leaf,
      room?.length === count * leaf.width ? room : new Uint8Array(count * leaf.width),
    );
  const repetitions = repetition > 0 ? new Uint8Array(count) : null;
  let definitions: Uint8Array | null = null, at = 0;
  for (const page of pages) {
    const cursor = new Cursor(bodyOf(page, bytes));
    if (page.kind === "dictionary") {
      reader.readDictionary(cursor, page.count);
      continue;
    }
    let present = page.count;
    if (repetitions !== null) {
      readLevels(
        levelBytes(page, 0, repetition, bytes, cursor),
        page.levelEncodings[0],
        repetition,
        repetitions.subarray(at, at + page.count),
      );
    }
    if (definition > 0) {
      const levels = levelBytes(page, 1, definition, bytes, cursor),
        encoding = page.levelEncodings[1];
      if (
        encoding !== ENCODING.runs ||
        !repeats(new Cursor(levels), bitsOf(definition), definition, page.count)
      ) {
        definitions ??= new Uint8Array(count).fill(definition);
        present = readLevels(
          levels,
          encoding,
          definition,
          definitions.subarray(at, at + page.count),
        );
      }
    }
    if (present > 0) reader.read(cursor, page.encoding, present);
    at += page.count;
  }
  const present = definitions && presenceOf(node, definitions, repetitions);
  return { count, definitions, repetitions, present, values: reader.finish(present) };
}

/** For each row of `node`, whether it is present, from the levels of a leaf in it. */
export function presenceOf(
  { definition, rowDefinition, repetition }: Node,
  definitions: Uint8Array,
  repetitions: Uint8Array | null,
): Uint8Array {
  const present = new Uint8Array(definitions.length);
  let rows = 0;
  for (let i = 0; i < definitions.length; i++) {
    if (repetitions !== null && (repetitions[i] > repetition || definitions[i] < rowDefinition)) {
      continue;
    }
    present[rows++] = definitions[i] >= definition ? 1 : 0;
  }
  return present.subarray(0, rows);
}

function bitsOf(level: number): number {
  return 32 - Math.clz32(level);
}

/** The bytes of a page's repetition (0) or definition (1) levels. `body` moves past its own. */
function levelBytes(
  page: Page,
  which: 0 | 1,
  most: number,
  bytes: Uint8Array,
  body: Cursor,
): Uint8Array {
  if (page.kind === "v2") {
    const end = page.levelsEnd - (which === 0 ? page.levelSizes[1] : 0);
    return bytes.subarray(end - page.levelSizes[which], end);
  }
  const encoding = page.levelEncodings[which];
  if (encoding === ENCODING.runs) return body.sized();
  if (encoding === ENCODING.bitPacked) return body.take(Math.ceil(page.count * bitsOf(most) / 8));
  throw new SyntaxError(`encoding ${encoding} for levels`);
}

/** Fills `out`, and gives how many levels are the greatest. */
function readLevels(bytes: Uint8Array, encoding: number, most: number, out: Uint8Array): number {
  const levels = new Int32Array(out.length), width = bitsOf(most);
  if (encoding === ENCODING.runs) readRuns(new Cursor(bytes), width, levels);
  // The old packing has the high bit first.
  for (let bit = 0; encoding === ENCODING.bitPacked && bit < width * out.length; bit++) {
    const i = Math.floor(bit / width);
    levels[i] = levels[i] << 1 | bytes[Math.floor(bit / 8)] >> 7 - bit % 8 & 1;
  }
  let greatest = 0;
  for (let i = 0; i < out.length; i++) {
    if (levels[i] > most) throw new SyntaxError("a level is out of range");
    greatest += (out[i] = levels[i]) === most ? 1 : 0;
  }
  return greatest;
}
