import type { Scalar } from "../../columns/column_data.ts";
import type { DataType } from "../../columns/types.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { isSigned, wordCount } from "../storage/layout.ts";

/** One row's value of an expression, as WGSL. */
export interface Value {
  /** A `bool`, which is "true" itself if the value is never missing. */
  readonly present: string;
  /** `u32`s as `storage/layout.ts` arranges them. They are arbitrary if the value is missing. */
  readonly words: readonly string[];
  /**
   * A `u32`: the job's number for a failure on the way to this value, or 0. It travels with the value
   * and is raised only where that is used, so a branch not taken never throws.
   */
  readonly fault?: string;
}

export function allOf(...tests: string[]): string {
  const open = [...new Set(tests)].filter((test) => test !== "true");
  return open.length <= 1 ? open[0] ?? "true" : `(${open.join(" & ")})`;
}

export function anyOf(...tests: string[]): string {
  if (tests.includes("true")) return "true";
  const open = [...new Set(tests)];
  return open.length <= 1 ? open[0] ?? "false" : `(${open.join(" | ")})`;
}

/** Names a test, unless it is known to hold. */
export function named(pass: RowPass, test: string): string {
  return /^\w+$/.test(test) ? test : pass.let(test);
}

/** The first of `faults` that is not 0. */
export function firstFault(pass: RowPass, faults: readonly Value["fault"][]): Value["fault"] {
  const [first, ...rest] = new Set(faults.filter((fault) => fault !== undefined));
  return rest.reduce((a, b) => pass.let(`select(${b}, ${a}, ${a} != 0u)`), first);
}

/** Whether a `bool` value is present and true. */
export function isTrue({ present, words }: Value): string {
  return allOf(present, `(${words[0]} != 0u)`);
}

/** A scalar as the number library takes it: a `u32`, or a `vec2u`. */
export function bitsOf({ words }: Pick<Value, "words">): string {
  return words.length === 1 ? words[0] : `vec2u(${words[0]}, ${words[1]})`;
}

/** The words of a scalar of `type` that `bits` gives. */
export function wordsOf(pass: RowPass, type: DataType, bits: string): string[] {
  const name = pass.let(bits);
  return wordCount(type) === 1 ? [name] : [`${name}.x`, `${name}.y`];
}

export function signWord(word: string): string {
  return `bitcast<u32>(bitcast<i32>(${word}) >> 31u)`;
}

/** The two words of any whole number. */
export function widened(type: DataType, { words }: Pick<Value, "words">): readonly string[] {
  return words.length === 2 ? words : [words[0], isSigned(type) ? signWord(words[0]) : "0u"];
}

const scratch = new DataView(new ArrayBuffer(8));

/** The words of a scalar. Text is the first code of a dictionary of its own. */
export function constantWords(type: DataType, value: Scalar): number[] {
  if (type === "f64") scratch.setFloat64(0, value as number, true);
  else if (type === "f32") scratch.setFloat32(0, value as number, true);
  else scratch.setBigInt64(0, type === "string" ? 0n : BigInt(value), true);
  const low = scratch.getUint32(0, true);
  return wordCount(type) === 2 ? [low, scratch.getUint32(4, true)] : [low];
}

/** A scalar as parameters. */
export function constantValue(pass: RowPass, type: DataType, value: Scalar): Value {
  return { present: "true", words: constantWords(type, value).map((word) => pass.param(word)) };
}

export function missingValue(type: DataType): Value {
  return { present: "false", words: new Array(wordCount(type)).fill("opaque_zero()") };
}
