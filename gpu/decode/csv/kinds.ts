/** Finds the kinds of a column's values, as `kindsOf` does. */

import {
  BOOL,
  COMMA,
  DATE,
  FLOAT,
  GROUPING_POINT,
  I32,
  I64,
  INEXACT,
  INT,
  PHONE,
  POINT,
  QUOTED_MISSING,
  TEXT,
  TIMESTAMP,
} from "../../../io/csv/kinds.ts";
import type { Job } from "../../runtime/job.ts";
import { integerLimits } from "../../wgsl/parse/mod.ts";
import { cellKernel, visitCells } from "./cells.ts";
import type { Cells } from "./fields.ts";

const KINDS = cellKernel(/* wgsl */ `
fn mark_kinds(span: vec2u, text: DecimalText) -> u32 {
  let marks = decimal_marks();
  if (marks.x == marks.y || text.whole_end == text.fraction_end) { return 0u; }
  if (byte_at(text.whole_end) == 0x2cu) { return ${COMMA}u; }
  let leads = text.first == text.whole_start && text.whole_end - text.whole_start - 1u < 3u;
  let groups = leads && text.fraction_end == span.y && span.y - text.whole_end == 4u;
  return select(${POINT}u, ${GROUPING_POINT}u, groups);
}

fn number_kinds(span: vec2u, text: DecimalText) -> u32 {
  if (text.whole_end - text.whole_start > 1u && byte_at(text.whole_start) == 0x30u) {
    return ${TEXT}u;
  }
  let whole = text.whole_end == span.y;
  var kinds = ${FLOAT}u | mark_kinds(span, text);
  if (whole) {
    let integer = decimal_integer(text, vec4u(${integerLimits("i64").map((word) => `${word}u`)}));
    if (integer.ok) {
      let dialled = byte_at(span.x) == 0x2bu && span.y - span.x - 8u <= 8u;
      let small = all(i64_from_i32(bitcast<i32>(integer.value.x)) == integer.value);
      if (int_is_safe(integer.value)) {
        return select(${INT}u, ${I32}u, small) | select(0u, ${PHONE}u, dialled);
      }
      kinds = ${I64}u;
    }
  }
  let size = text.exponent + i32(text.count);
  if (size > 309) { return ${TEXT}u; }
  if (whole || size == 309) {
    let parts = long_decimal_parts(text);
    if (!f64_is_finite(f64_from_parts(parts))) { return ${TEXT}u; }
    if (whole && (parts.mantissa.x & 0x7ffu) != 0u) { kinds |= ${INEXACT}u; }
  }
  return kinds;
}

// No value begins or ends with a space, so one that does is text without being trimmed.
fn kinds_of(span: vec2u) -> u32 {
  let text = scan_decimal(span.x, span.y, decimal_marks());
  if (text.ok) { return number_kinds(span, text); }
  let date = scan_date(span);
  if (scanned_date(span, date).ok) { return ${DATE}u; }
  if (scanned_timestamp(span, date, second_marks()).ok) { return ${TIMESTAMP}u; }
  if (parse_bool(span).ok) { return ${BOOL}u; }
  return select(${TEXT}u, ${FLOAT}u, parse_named_float(span).ok);
}

fn visit(row: u32, cell: Cell) -> vec3u {
  if (is_missing_mark(cell.span)) { return vec3u(select(0u, ${QUOTED_MISSING}u, cell.quoted), 0u, 0u); }
  return vec3u(kinds_of(cell.span), 0u, 0u);
}`);

/** The kinds become the first word of the column's report. */
export function findKinds(job: Job, cells: Cells): void {
  visitCells(job, cells, { label: "find the kinds of CSV values", code: KINDS });
}
