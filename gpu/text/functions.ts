import { textsOf } from "../../columns/text/texts.ts";
import type { CompareOp, TextOp } from "../../plan/operators.ts";
import { computeVector } from "../passes/run_pass.ts";
import { NO_ROW } from "../storage/vector.ts";
import { uploadTexts } from "../transfer/texts.ts";
import { decode, encode } from "./binary.ts";
import { COMPARISONS } from "./compare.ts";
import { format } from "./convert/format.ts";
import { parse } from "./convert/parse.ts";
import { parseMoment } from "./convert/parse_moment.ts";
import { matchTexts } from "./equality.ts";
import { FAILED, PRESENT, type TextFunction } from "./function.ts";
import { changeCase } from "./letter_case.ts";
import { length, splitPart, substring, trim } from "./parts.ts";
import { extract } from "./pattern/extract.ts";
import { matches } from "./pattern/matches.ts";
import { replacePattern } from "./pattern/replace.ts";
import { contains } from "./search.ts";
import { concat, replaceText } from "./splice.ts";

const isIn: TextFunction = async (job, { options }, cases) => {
  const wanted = uploadTexts(job, textsOf(options.values!));
  const [, found] = await matchTexts(job, wanted, await cases.subject());
  const values = computeVector(job, "test matches", cases.count, (pass) => {
    return `u32(${pass.read(found)} != ${NO_ROW})`;
  });
  return { values };
};

const indexIn: TextFunction = async (job, { options }, cases) => {
  const wanted = uploadTexts(job, textsOf(options.values!));
  const [, values] = await matchTexts(job, wanted, await cases.subject());
  const states = computeVector(job, "test matches", cases.count, (pass) => {
    return `select(${PRESENT}u, ${FAILED}u, ${pass.read(values)} == ${NO_ROW})`;
  });
  return { values, states };
};

export const TEXT_FUNCTIONS: Record<TextOp | CompareOp | "isIn", TextFunction> = {
  ...COMPARISONS,
  isIn,
  indexIn,
  lower: changeCase,
  upper: changeCase,
  trim,
  length,
  contains,
  concat,
  substring,
  splitPart,
  replace: (job, call, cases) =>
    (call.options.pattern ? replacePattern : replaceText)(job, call, cases),
  matches,
  extract,
  parseDate: parseMoment,
  parseTimestamp: parseMoment,
  parse,
  format,
  encode,
  decode,
};
