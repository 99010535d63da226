/** Compares each entry with another text. */

import type { CompareOp } from "../../plan/operators.ts";
import { computeVector } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import { type Vector, zeroedVector } from "../storage/vector.ts";
import type { TextFunction } from "./function.ts";
import { type Operand, runText } from "./pieces.ts";

/** The part of an entry to compare: all of it, or as much of either end as the other text has. */
const PARTS = { whole: 0, start: 1, end: 2 } as const;

const DIFFER = /* wgsl */ `
fn report(p: Piece, place: u32, less: bool) {
  atomicMax(&differences[p.slot], ~(2u * place + u32(less)));
  if (atomicLoad(&any_differs[0]) == 0u) { atomicStore(&any_differs[0], 1u); }
}

fn each(p: Piece) {
  if (args.among_own != 0u && other_codes[p.slot] == p.entry) { return; }
  let wanted = other_span.y - other_span.x;
  var size = p.end - p.start;
  if (args.part != ${PARTS.whole}u) { size = min(size, wanted); }
  let start = select(p.start, p.end - size, args.part == ${PARTS.end}u);
  let common_size = min(size, wanted);
  let hi = min(p.hi, start + common_size);
  var own = text_cursor(max(p.lo, start));
  var theirs = other_cursor(other_span.x + own.x - start);
  while (own.x < hi) {
    let at = own.x;
    let a = text_next(&own);
    let b = other_next(&theirs);
    let differ = (a ^ b) & low_bytes(hi - at);
    if (differ != 0u) {
      let shift = firstTrailingBit(differ) & 24u;
      report(p, at - start + (shift >> 3u), ((a >> shift) & 255u) < ((b >> shift) & 255u));
      return;
    }
  }
  if (size != wanted && p.lo == p.start) { report(p, common_size, size < wanted); }
}`;

export interface Differences {
  /**
   * For each entry, 0 if it equals its operand or has none. Otherwise the complement of twice the
   * place of the first difference, plus 1 if the entry is the less.
   */
  readonly differences: Vector;
  /** A word that is 0 if all are equal. */
  readonly anyDiffers: Region;
}

export function compareTexts(
  job: Job,
  texts: DeviceTexts,
  other: Operand,
  part: keyof typeof PARTS = "whole",
): Differences {
  const differences = zeroedVector(job, texts.count), anyDiffers = job.zeroed(4);
  runText(job, texts, {
    label: "compare text",
    code: DIFFER,
    params: { part: PARTS[part], among_own: +(other.texts === texts && other.codes !== undefined) },
    buffers: { any_differs: { region: anyDiffers, access: "atomic" } },
    vectors: { differences: { vector: differences, access: "atomic" } },
    other,
  });
  return { differences, anyDiffers };
}

const EQUAL = 1, LESS = 2, GREATER = 4;

/** A test that holds for the `accepted` outcomes of comparing the first operand with the second. */
function comparison(accepted: number, part?: keyof typeof PARTS): TextFunction {
  return async (job, _, cases) => {
    const { differences } = compareTexts(job, await cases.subject(), await cases.text(1), part);
    const values = computeVector(job, "test comparisons", cases.count, (pass) => {
      const found = pass.read(differences);
      const outcome = `select(${LESS}u << (${found} & 1u), ${EQUAL}u, ${found} == 0u)`;
      return `u32((${outcome} & ${pass.param(accepted)}) != 0u)`;
    });
    return { values };
  };
}

export const COMPARISONS: Record<CompareOp | "startsWith" | "endsWith", TextFunction> = {
  eq: comparison(EQUAL),
  ne: comparison(LESS | GREATER),
  lt: comparison(LESS),
  le: comparison(LESS | EQUAL),
  gt: comparison(GREATER),
  ge: comparison(GREATER | EQUAL),
  startsWith: comparison(EQUAL, "start"),
  endsWith: comparison(EQUAL, "end"),
};
