import type { ColumnData } from "../../columns/column_data.ts";
import { callExpr, columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { BitOp } from "../operators.ts";
import type { Plan } from "../plan.ts";
import { aggregate } from "../typing/aggregates.ts";
import { checkFlag, checkOptions, checkWhole } from "../typing/arguments.ts";
import { intOp } from "../typing/clock.ts";
import { rowNumber } from "../typing/windows.ts";
import { aggregateRows } from "./aggregate.ts";
import { deriveColumns } from "./columns.ts";
import { joinRows } from "./join.ts";
import { keepFields, projectNode, scanNode } from "./nodes.ts";
import { topRows } from "./rows.ts";
import { indexOf, namer, schemaOfTable } from "./schema.ts";

// Random numbers are a hash of the seed and a position, in integers, so every engine draws the same.

const ACTION = "sample";
/** The most rows that are drawn with replacement from each group. */
const MAX_DRAWS = 2 ** 28;
/** Odd, and small enough for the product with 32 bits to be a safe integer. */
const MULTIPLIERS = [0x1b56c5, 0x17fb2d, 0x1d2c6b, 0x13a8e7];

const int = (name: string): Expr => columnExpr(name, "int");

function bitOp(op: BitOp, a: Expr, b: Expr | number): Expr {
  return callExpr(op, "int", [a, typeof b === "number" ? literalExpr(b, "int") : b]);
}

/** 32-bit keys, one after another, that have no plain relation to those of a nearby seed. */
function keySource(seed: number): () => number {
  let state = BigInt(seed);
  return () => {
    for (let round = 0; round < 3; round++) {
      state = BigInt.asUintN(64, (state ^ state >> 31n) * 0x9e3779b97f4a7c15n + 1n);
    }
    return Number(state >> 32n);
  };
}

/** 32 random bits for an `int`. Each round can be undone, so no two of 2^32 positions tie. */
function hash(position: Expr, nextKey: () => number): Expr {
  const low = (x: Expr): Expr => bitOp("bitAnd", x, 2 ** 32 - 1);
  return MULTIPLIERS.reduce((x, multiplier, round) => {
    const keyed = bitOp("bitXor", x, round === 1 ? bitOp("shiftRight", position, 32) : nextKey());
    const product = low(intOp("mul", keyed, multiplier));
    return bitOp("bitXor", product, bitOp("shiftRight", product, 15));
  }, low(position));
}

/** A table of `count` random numbers of 53 bits. */
function drawsOf(count: number, name: string, nextKey: () => number): Plan {
  const keys = [nextKey(), nextKey()], words = new Uint32Array(2 * count);
  for (let i = 0; i < words.length; i++) {
    let word = Math.imul(i ^ keys[0], 0x9e3779b1);
    word = Math.imul(word ^ word >>> 16 ^ keys[1], 0x85ebca6b);
    word = Math.imul(word ^ word >>> 13, 0xc2b2ae35);
    words[i] = (word ^ word >>> 16) >>> (i % 2 === 0 ? 0 : 11);
  }
  const values = new BigInt64Array(words.buffer);
  const data: ColumnData = { kind: "fixed", type: "int", length: count, validity: null, values };
  const table = { rowCount: count, columns: new Map([[name, data]]) };
  return scanNode({ kind: "host", table }, schemaOfTable(table));
}

/** `n` draws for each group, each joined to the row at a random position in it. */
function withReplacement(
  input: Plan,
  keys: readonly string[],
  n: number,
  nextKey: () => number,
): Plan {
  const index = indexOf(input.schema);
  const [row, group, place, size, draw] = ["row", "group", "place", "size", "draw"]
    .map(namer((name) => index.has(name)));
  const numbered = deriveColumns(input, [], [{ name: row, expr: rowNumber() }]);
  // A group goes by its first row, since missing keys would not join.
  const first = { name: group, expr: aggregate("min", [int(row)]) };
  const placed = deriveColumns(numbered, keys, [first, { name: place, expr: rowNumber() }]);
  const sizes = [first, { name: size, expr: aggregate("count", []) }];

  const pairs = joinRows(aggregateRows(numbered, keys, sizes, true), drawsOf(n, draw, nextKey), {
    how: "cross",
  });
  // Groups share the draws, so each mixes its own number into their low bits.
  const mixed = hash(bitOp("bitXor", int(draw), int(group)), nextKey);
  const random = intOp("add", bitOp("shiftLeft", bitOp("shiftRight", int(draw), 32), 32), mixed);
  const drawn = projectNode(pairs, [
    { name: group, expr: int(group) },
    { name: place, expr: intOp("mod", random, int(size)) },
  ]);
  return keepFields(joinRows(drawn, placed, { on: [group, place] }), input.schema);
}

/** `count` rows of each group of `keys`, in random order. Groups come in key order. */
export function sampleRows(
  input: Plan,
  keys: readonly string[],
  count: unknown,
  given: unknown,
): Plan {
  const { seed = Math.floor(Math.random() * 2 ** 53), replace = false } = checkOptions(
    ACTION,
    given,
    ["seed", "replace"],
  );
  const most = Number.MAX_SAFE_INTEGER, replaces = checkFlag(ACTION, "replace", replace);
  const n = checkWhole(ACTION, "the number of rows", count, 0, replaces ? MAX_DRAWS : most);
  const nextKey = keySource(checkWhole(ACTION, "the seed", seed, -most, most));
  if (replaces) return withReplacement(input, keys, n, nextKey);
  const name = namer((name) => indexOf(input.schema).has(name))("random");
  const keyed = deriveColumns(input, [], [{ name, expr: hash(rowNumber(), nextKey) }]);
  return keepFields(topRows(keyed, keys, n, [{ name, descending: false }]), input.schema);
}
