import { packBitmap } from "../../columns/bitmap.ts";
import type { Scalar, TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn } from "../../columns/take.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { textAt, type TextsBuilder, textsOf } from "../../columns/text/texts.ts";
import { findSurrogate } from "../../columns/text/utf8.ts";
import type { ListType } from "../../columns/types.ts";
import type { CallExpr } from "../../plan/expr.ts";
import { partsOfStrings } from "../../plan/semantics/lists.ts";
import type { CompareOp, Op } from "../../plan/operators.ts";
import { LOOPS, runLoop } from "../expressions/loops.ts";
import { presentIn, type Vector } from "../expressions/vector.ts";
import { findTexts, indexTexts, type TextIndex } from "../keys/text_index.ts";
import { bothPresent, makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import { changeCase } from "./case.ts";
import { format, parse } from "./convert.ts";
import { concat, replace, splitPart, substring, trim } from "./edit.ts";
import { markCandidates, type TestedCall, testPattern } from "./matches.ts";
import {
  compare,
  contains,
  containsInRun,
  countPoints,
  endsWith,
  equal,
  startsWith,
} from "./search.ts";
import { builderFor, type Spans, spansOf } from "./spans.ts";
import { splitTexts } from "./split.ts";

/** A call on bytes. It gives `undefined` where the scalar rule must be applied to strings instead. */
export type Kernel = (args: readonly Vector[], call: CallExpr) => Vector | undefined;

/** Searching takes time in proportion to both lengths at worst, so longer parts are left to V8. */
const LONGEST_PART = 64;

function spansIn(args: readonly Vector[]): Spans[] {
  return args.filter((arg) => arg.kind === "text").map(spansOf);
}

function presentInAll(args: readonly Vector[]): Uint8Array | null {
  return args.map(presentIn).reduce(bothPresent);
}

/** Whether bytes can be searched for each of `parts`: none is long, or holds half a character. */
const arePlain = hot(({ bytes, starts, ends }: Spans, longest: number): boolean => {
  for (let row = 0; row < starts.length; row++) {
    const from = starts[row], to = ends[row];
    if (row > 0 && from === starts[row - 1] && to === ends[row - 1]) continue;
    if (to - from > longest) return false;
    for (let at = from; at < to; at++) {
      if (bytes[at] === 0xed && bytes[at + 1] >= 0xa0) return false;
    }
  }
  return true;
});

function measure(loop: (out: Float64Array, a: Spans, b: Spans) => void, longest?: number): Kernel {
  return (args, { type }) => {
    const [a, b] = spansIn(args), out = scratch(Float64Array, args[0].length);
    if (longest !== undefined && !arePlain(b, longest)) return undefined;
    runLoop(loop, out, a, b);
    return makeNumbers(type as "bool", out, presentInAll(args));
  };
}

const comparison: Kernel = (args, call) => {
  const op = call.op as CompareOp, tests = op === "eq" || op === "ne";
  const result = measure(tests ? equal : compare)(args, call) as Numbers, { values } = result;
  const other = scratch(Float64Array, values.length).fill(+tests);
  if (op !== "eq") runLoop(LOOPS[op], values, values, other, other);
  return result;
};

const members = new WeakMap<readonly Scalar[], TextIndex>();

const isIn: Kernel = (args, { options }) => {
  const values = options.values!;
  if (!members.has(values)) {
    members.set(values, indexTexts(textColumn(textsOf(values), null, null)).index);
  }
  const found = findTexts(members.get(values)!, args[0] as TextData);
  const out = scratch(Float64Array, found.length);
  for (let row = 0; row < out.length; row++) out[row] = +(found[row] >= 0);
  return makeNumbers("bool", out, presentInAll(args));
};

type Edit = (
  out: TextsBuilder,
  spans: Spans[],
  numbers: Float64Array[],
  present: Uint8Array,
) => void;

/** With `searches`, it looks for its second operand in its first. */
function edit(loop: Edit, searches = false): Kernel {
  return (args) => {
    const spans = spansIn(args), { length } = args[0];
    if (searches && !arePlain(spans[1], LONGEST_PART)) return undefined;
    const numbers = args.filter((arg) => arg.kind === "numbers").map((arg) => arg.values);
    const present = presentInAll(args)?.slice() ?? scratch(Uint8Array, length).fill(1);
    const out = builderFor(...spans);
    runLoop(loop, out, spans, numbers, present);
    return textColumn(out.snapshot(), null, packBitmap(present));
  };
}

/** Where two halves of a character have come together, they are spelt again as one. */
export function joining(kernel: Kernel): Kernel {
  return (args, call) => {
    const result = kernel(args, call) as TextData | undefined;
    if (result === undefined || findSurrogate(result.texts.bytes) < 0) return result;
    const strings = Array.from({ length: result.length }, (_, row) => textAt(result.texts, row));
    return { ...result, texts: textsOf(strings) };
  };
}

const replaceText = joining(edit((out, [text, found, by]) => replace(out, text, found, by), true));

export const KERNELS: Partial<Record<Op, Kernel>> = {
  eq: comparison,
  ne: comparison,
  lt: comparison,
  le: comparison,
  gt: comparison,
  ge: comparison,
  isIn,
  length: measure(countPoints),
  contains: (args, call) => {
    const [text, part] = args as TextData[];
    if (text.codes !== null || call.args[1].kind !== "literal" || part.validity !== null) {
      return measure(contains, LONGEST_PART)(args, call);
    }
    return measure(containsInRun, LONGEST_PART)([text, sliceColumn(part, 0, 1)], call);
  },
  startsWith: measure(startsWith, Infinity),
  endsWith: measure(endsWith, Infinity),
  matches: (args, call: TestedCall) => {
    const { tester, required } = call.options, adjoin = (args[0] as TextData).codes === null;
    return tester && measure((out, text) => {
      markCandidates(out, text, adjoin ? required! : []);
      testPattern(out, text, tester);
    })(args, call);
  },
  lower: edit((out, [text]) => changeCase(out, text, false)),
  upper: edit((out, [text]) => changeCase(out, text, true)),
  trim: edit((out, [text]) => trim(out, text)),
  substring: edit((out, [text], [firsts, lasts]) => substring(out, text, firsts, lasts)),
  splitPart: edit(
    (out, [text, by], [index], present) => splitPart(out, text, by, index, present),
    true,
  ),
  split: (args, call) => {
    const spans = spansIn(args);
    if (!arePlain(spans[1], LONGEST_PART)) return partsOfStrings(call, args as TextData[]);
    return splitTexts(call.type as ListType, spans, presentInAll(args));
  },
  extractAll: (args, call) => partsOfStrings(call, args as TextData[]),
  concat: joining(edit((out, [a, b]) => concat(out, a, b))),
  replace: (args, call) => call.options.pattern ? undefined : replaceText(args, call),
  parse,
  parseDate: parse,
  parseTimestamp: parse,
  format,
};
