import { type DataType, partsOf, type UnionType } from "../../columns/types.ts";
import type { NestedOp } from "../../plan/operators.ts";
import type { RowPass } from "../passes/row_pass.ts";
import type { Listed } from "../storage/dictionaries.ts";
import { layoutOf, wordCount } from "../storage/layout.ts";
import { dictionaryOf } from "./dictionary_of.ts";
import type { Operator } from "./operator.ts";
import { recode } from "./recode.ts";
import { allOf, type Value } from "./value.ts";

function partWords(type: DataType, { words }: Value, index: number): readonly string[] {
  const part = layoutOf(type).parts[index];
  return words.slice(part.at, part.at + wordCount(part.type));
}

export function fieldOf(pass: RowPass, type: DataType, struct: Value, index: number): Value {
  const selectors = struct.words[layoutOf(type).selectorsAt + (index >> 2)];
  const there = `((${selectors} & ${2 ** (8 * (index & 3))}u) != 0u)`;
  return { present: pass.let(allOf(struct.present, there)), words: partWords(type, struct, index) };
}

export function structWords(pass: RowPass, fields: readonly Value[]): string[] {
  const words = fields.flatMap((field) => field.words);
  for (let i = 0; i < fields.length; i += 4) {
    const bytes = fields.slice(i, i + 4).map(({ present }, j) => `(u32(${present}) << ${8 * j}u)`);
    words.push(pass.let(bytes.join(" | ")));
  }
  return words;
}

export const NESTED_OPERATORS: Record<NestedOp, Operator> = {
  tag: ({ pass, call, args: [union] }) => {
    const tags = partsOf(call.args[0].type as UnionType).map(([tag]) => tag);
    const { values } = dictionaryOf(call) as Listed;
    const codes = Uint32Array.of(0, ...tags.map((tag) => values.indexOf(tag)));
    return { words: [pass.let(pass.lookUp(codes, union.words[0]))] };
  },
  is: ({ pass, call, args: [union] }) => {
    return { words: [pass.let(`u32(${union.words[0]} == ${call.options.index! + 1}u)`)] };
  },
  as: ({ pass, call: { args, options }, args: [union] }) => ({
    present: pass.let(allOf(union.present, `(${union.words[0]} == ${options.index! + 1}u)`)),
    words: partWords(args[0].type, union, options.index!),
  }),
  field: ({ pass, call, args }) => fieldOf(pass, call.args[0].type, args[0], call.options.index!),
  get: () => {
    throw new TypeError("Cannot read a list inside a pass: its element must be gathered first");
  },
  struct: ({ pass, call, args }) => {
    const fields = call.args.map((arg, i) =>
      recode(pass, arg.type, args[i], dictionaryOf(arg), dictionaryOf(call))
    );
    return { present: "true", words: structWords(pass, fields) };
  },
  tagged: ({ pass, call, args: [member] }) => {
    const words = [pass.param(call.options.index! + 1), ...member.words];
    while (words.length < wordCount(call.type)) words.push("opaque_zero()");
    return { words };
  },
};
