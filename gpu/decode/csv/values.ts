/** Converts a column's fields to values of fixed width. */

import { storageOf } from "../../../columns/logical.ts";
import { type FixedType, isFloat, isInteger } from "../../../columns/types.ts";
import type { Job } from "../../runtime/job.ts";
import { isSigned, widthOf } from "../../storage/layout.ts";
import { whole, zeroedPlane } from "../../storage/plane.ts";
import type { Bounds } from "../../storage/statistics.ts";
import { type Stored, storedOf } from "../../storage/stored.ts";
import { integerLimits } from "../../wgsl/parse/mod.ts";
import { bindingDeclaration } from "../../wgsl/row_shader.ts";
import { cellKernel, visitCells } from "./cells.ts";
import type { Cells } from "./fields.ts";

/** Bits of a column's report: a cell is missing, or is not of the column's type. */
export const MISSING = 1, REFUSED = 2;

/** WGSL that marks a row as present, in zeroed selectors at binding 5. */
export const SELECTORS: string = /* wgsl */ `
${bindingDeclaration(5, "selectors", "u32", "atomic")}
fn set_present(row: u32) { atomicOr(&selectors[row / 4u], 1u << (8u * (row % 4u))); }`;

const FORMS = ["integer", "float", "bool", "date", "timestamp"];

const VALUES = cellKernel(/* wgsl */ `${SELECTORS}
${bindingDeclaration(6, "values", "u32", "atomic")}

fn value_of(span: vec2u, form: u32, width: u32) -> Checked {
  if (form == ${FORMS.indexOf("bool")}u) { return parse_bool(span); }
  if (form >= ${FORMS.indexOf("date")}u) {
    let date = scan_date(span);
    if (form == ${FORMS.indexOf("date")}u) { return scanned_date(span, date); }
    return scanned_timestamp(span, date, second_marks());
  }
  let text = scan_decimal(span.x, span.y, decimal_marks());
  if (form == ${FORMS.indexOf("float")}u) { return scanned_float(span, text, width == 4u); }
  return decimal_integer(text, params[3]);
}

fn visit(row: u32, cell: Cell) -> vec3u {
  if (is_missing_mark(cell.span)) { return vec3u(${MISSING}u, 0u, 0u); }
  let width = params[2].y;
  let found = value_of(trim_span(cell.span), params[2].x, width);
  if (!found.ok) { return vec3u(${REFUSED}u, 0u, 0u); }
  set_present(row);
  let at = row * width;
  let low = extractBits(found.value.x, 0u, min(8u * width, 32u));
  atomicOr(&values[at / 4u], low << (8u * (at % 4u)));
  if (width == 8u) { atomicStore(&values[at / 4u + 1u], found.value.y); }
  let key = found.value.x + params[2].z;
  return vec3u(0u, key, ~key);
}`);

/** A column under way. Given its report, it is finished. */
export type Conversion = (report: Uint32Array) => Stored;

export function convertValues(job: Job, cells: Cells, type: FixedType): Conversion {
  const { rows } = cells.records, width = widthOf(type), signed = isSigned(storageOf(type));
  const selectors = zeroedPlane(job, rows, 1), values = zeroedPlane(job, rows, width);
  const form = FORMS.indexOf(isInteger(type) ? "integer" : isFloat(type) ? "float" : type);
  // The bias makes signed values order as unsigned ones.
  const bias = signed ? 2 ** 31 : 0;
  visitCells(job, cells, {
    label: "convert CSV values",
    code: VALUES,
    params: [form, width, bias, 0, ...isInteger(type) ? integerLimits(type) : []],
    written: [whole(selectors), whole(values)],
  });
  return ([flags, greatest, leastComplement]) => {
    const least = ~leastComplement >>> 0, statistics = new Map<string, Bounds>();
    if (width <= 4 && !isFloat(type) && least <= greatest) {
      const [min, max] = [least, greatest].map((key) => BigInt(key - bias));
      statistics.set("", { min, max, measured: true });
    }
    const parts = { payload: [values], signed, statistics };
    return storedOf(storageOf(type), rows, flags & MISSING ? { ...parts, selectors } : parts);
  };
}
