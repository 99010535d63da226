/** Converts a column's fields to values of fixed width. */

import { storageOf } from "../../../columns/logical.ts";
import { type FixedType, isFloat, isInteger } from "../../../columns/types.ts";
import type { Job } from "../../runtime/job.ts";
import { isSigned, widthOf } from "../../storage/layout.ts";
import { whole, zeroedVector } from "../../storage/vector.ts";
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

function valueKernel(expression: string): string {
  return cellKernel(/* wgsl */ `${SELECTORS}
${bindingDeclaration(6, "values", "u32", "atomic")}

fn visit(row: u32, cell: Cell) -> vec3u {
  if (is_missing_mark(cell.span)) { return vec3u(${MISSING}u, 0u, 0u); }
  let width = params[2].x;
  let span = trim_span(cell.span);
  let found = ${expression};
  if (!found.ok) { return vec3u(${REFUSED}u, 0u, 0u); }
  set_present(row);
  let at = row * width;
  let low = extractBits(found.value.x, 0u, min(8u * width, 32u));
  atomicOr(&values[at / 4u], low << (8u * (at % 4u)));
  if (width == 8u) { atomicStore(&values[at / 4u + 1u], found.value.y); }
  let key = found.value.x + params[2].y;
  return vec3u(0u, key, ~key);
}`);
}

const DECIMAL = "scan_decimal(span.x, span.y, decimal_marks())";
/** One for all forms would take longer to compile than the few that a query needs. */
const KERNELS: Readonly<Record<string, string>> = {
  integer: valueKernel(`decimal_integer(${DECIMAL}, params[3])`),
  float: valueKernel(`scanned_float(span, ${DECIMAL}, width == 4u)`),
  bool: valueKernel("parse_bool(span)"),
  date: valueKernel("parse_date(span)"),
  timestamp: valueKernel("scanned_timestamp(span, scan_date(span), second_marks())"),
};

/** A column under way. Given its report, it is finished. */
export type Conversion = (report: Uint32Array) => Stored;

export function convertValues(job: Job, cells: Cells, type: FixedType): Conversion {
  const { rows } = cells.records, width = widthOf(type), signed = isSigned(storageOf(type));
  const selectors = zeroedVector(job, rows, 1), values = zeroedVector(job, rows, width);
  // The bias makes signed values order as unsigned ones.
  const bias = signed ? 2 ** 31 : 0;
  visitCells(job, cells, {
    label: "convert CSV values",
    code: KERNELS[isInteger(type) ? "integer" : isFloat(type) ? "float" : type],
    params: [width, bias, 0, 0, ...isInteger(type) ? integerLimits(type) : []],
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
