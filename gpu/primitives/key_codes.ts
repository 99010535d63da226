import { type DataType, isFloat } from "../../columns/types.ts";
import type { Expr } from "../../plan/expr.ts";
import { bitLength } from "../../plan/semantics/exact.ts";
import { BoundsFinder } from "../expressions/bounds.ts";
import { mayBeMissing } from "../expressions/gathered.ts";
import { allOf, bitsOf, type Value, wordsOf } from "../expressions/value.ts";
import type { RowPass } from "../passes/row_pass.ts";
import type { Job } from "../runtime/job.ts";
import { wordCount } from "../storage/layout.ts";
import type { Bounds, IntegerBounds } from "../storage/statistics.ts";
import { boundsFor, type Filtered } from "./measure.ts";

/** The keys of negative infinity and of NaN, as the number library makes them. */
const FLOAT_KEYS: Record<"f32" | "f64", IntegerBounds> = {
  f32: { min: 0x00800000n, max: 0xff800001n },
  f64: { min: 0x0010000000000000n, max: 0xfff0000000000001n },
};

/** A range this small is not worth a pass to narrow further. */
const SMALL_RANGE = 2n ** 16n;

/**
 * Numbers the values of a scalar from 0 in sort order, with missing last. Equal values, such as 0 and
 * -0, get one code. Sorting, grouping, joining and extremes all work on these codes.
 */
export class KeyCode {
  readonly bounds: IntegerBounds;
  /** The number of codes. */
  readonly size: bigint;
  readonly bits: number;
  readonly words: number;

  constructor(
    readonly type: DataType,
    bounds: IntegerBounds | undefined,
    readonly nullable: boolean,
    readonly descending = false,
  ) {
    this.bounds = isFloat(type) ? FLOAT_KEYS[type] : bounds!;
    this.size = this.#span + (nullable ? 2n : 1n);
    this.bits = bitLength(this.size - 1n);
    this.words = Math.max(1, Math.ceil(this.bits / 32));
  }

  get #span(): bigint {
    return this.bounds.max - this.bounds.min;
  }

  /** The words of the last code, which is that of missing if there is one. */
  lastWords(pass: RowPass): string[] {
    return Array.from({ length: this.words }, (_, i) => {
      return pass.param(Number(this.size - 1n >> BigInt(32 * i) & 0xffffffffn));
    });
  }

  /** The code's words, lowest first, for a value within the bounds. */
  encode(pass: RowPass, value: Value): string[] {
    const offset = this.#offset(pass, value);
    const words = Array.from({ length: this.words }, (_, i) => offset[i] ?? "0u");
    if (!this.nullable || value.present === "true") return words;
    const last = this.lastWords(pass);
    return words.map((word, i) => pass.let(`select(${last[i]}, ${word}, ${value.present})`));
  }

  /** Whether a value is present and within the bounds. */
  covers(pass: RowPass, value: Value): string {
    const [low, high = "0u"] = this.#offset(pass, value);
    const span = bitsOf({ words: pass.wideParam(this.#span) });
    return pass.let(allOf(value.present, `!u64_lt(${span}, vec2u(${low}, ${high}))`));
  }

  decode(pass: RowPass, code: readonly string[]): Value {
    const { type } = this;
    const offset = wordCount(type) === 1 ? [code[0]] : [code[0], code[1] ?? "0u"];
    const key = this.#apply(pass, this.descending ? "sub" : "add", this.#origin(pass), offset);
    const words = isFloat(type)
      ? wordsOf(pass, type, `${type}_from_key(${bitsOf({ words: key })})`)
      : key;
    if (!this.nullable) return { present: "true", words };
    const last = this.lastWords(pass);
    return {
      present: pass.let(code.map((word, i) => `(${word} != ${last[i]})`).join(" | ")),
      words,
    };
  }

  #origin(pass: RowPass): string[] {
    const { min, max } = this.bounds;
    return pass.wideParam(this.descending ? max : min).slice(0, wordCount(this.type));
  }

  #offset(pass: RowPass, value: Value): string[] {
    const { type } = this, origin = this.#origin(pass);
    const key = isFloat(type) ? wordsOf(pass, type, `${type}_key(${bitsOf(value)})`) : value.words;
    return this.descending
      ? this.#apply(pass, "sub", origin, key)
      : this.#apply(pass, "sub", key, origin);
  }

  #apply(pass: RowPass, op: "add" | "sub", a: readonly string[], b: readonly string[]): string[] {
    const result = a.length === 1
      ? `${a[0]} ${op === "add" ? "+" : "-"} ${b[0]}`
      : `u64_${op}(${bitsOf({ words: a })}, ${bitsOf({ words: b })})`;
    return wordsOf(pass, this.type, result);
  }
}

export interface Key {
  readonly expr: Expr;
  readonly descending?: boolean;
}

/** Bounds of keys, measured where that could shorten their codes. Floats have none. */
async function keyBounds(
  job: Job,
  rows: Filtered,
  exprs: readonly Expr[],
  smallRange: bigint,
): Promise<(IntegerBounds | undefined)[]> {
  const enough = (b: Bounds): boolean => "low" in b || b.max - b.min < smallRange || !job.mayRead;
  const bounds = await boundsFor(job, rows, exprs, enough);
  return bounds.map((b) => "low" in b ? undefined : b);
}

export async function keyCodes(job: Job, rows: Filtered, keys: readonly Key[]): Promise<KeyCode[]> {
  // Several small ranges multiply into a large one.
  const smallRange = keys.length > 1 ? 32n : SMALL_RANGE;
  const bounds = await keyBounds(job, rows, keys.map(({ expr }) => expr), smallRange);
  return keys.map(({ expr, descending }, i) =>
    new KeyCode(expr.type, bounds[i], mayBeMissing(expr), descending)
  );
}

/** Codes that may be longer than they need be, since nothing is measured for them. */
export function knownCodes(keys: readonly Key[]): KeyCode[] {
  const finder = new BoundsFinder();
  return keys.map(({ expr, descending }) => {
    const bounds = isFloat(expr.type) ? undefined : finder.ofInteger(expr);
    return new KeyCode(expr.type, bounds, mayBeMissing(expr), descending);
  });
}

/** The number of tuples of codes. */
export function tupleCount(codes: readonly KeyCode[]): bigint {
  return codes.reduce((product, { size }) => product * size, 1n);
}

/** A tuple's position among all tuples, of which there must be fewer than 2^32. */
export function tupleIndex(
  pass: RowPass,
  codes: readonly KeyCode[],
  values: readonly Value[],
): string {
  return codes.reduce((index, code, i) => {
    const [word] = code.encode(pass, values[i]);
    return i === 0 ? word : pass.let(`${index} * ${pass.param(Number(code.size))} + ${word}`);
  }, "opaque_zero()");
}

/** The codes of a tuple as one number, the first key highest, in words from the lowest. */
export function packedWords(
  pass: RowPass,
  codes: readonly KeyCode[],
  values: readonly Value[],
): string[] {
  const bits = codes.reduce((sum, code) => sum + code.bits, 0);
  const parts = Array.from({ length: Math.max(1, Math.ceil(bits / 32)) }, () => ["0u"]);
  let at = bits;
  codes.forEach((code, i) => {
    at -= code.bits;
    code.encode(pass, values[i]).forEach((word, j) => {
      const index = (at >> 5) + j, shift = at & 31;
      parts[index]?.push(`(${word} << ${shift}u)`);
      if (shift > 0) parts[index + 1]?.push(`(${word} >> ${32 - shift}u)`);
    });
  });
  return parts.map((part) => pass.let(part.join(" | ")));
}
