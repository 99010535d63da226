/** What the kernels that look at one column's fields share. It follows `io/csv/cells.ts`. */

import type { Decimal } from "../../../io/csv/kinds.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { bindingDeclaration, paramsDeclaration } from "../../wgsl/row_shader.ts";
import { type Cells, WINDOW_BYTES } from "./fields.ts";

const POINT = 0x2e, COMMA = 0x2c;
const MARKS: Readonly<Record<Decimal, readonly number[]>> = {
  ".": [POINT, POINT],
  ",": [COMMA, COMMA],
  either: [COMMA, POINT],
};

/**
 * A kernel with a thread for each cell. `body` defines `fn visit(row: u32, cell: Cell) -> vec3u`,
 * which gives the first words of the cell's report. Its own parameters start at `params[2]`, and its bindings at 5.
 */
export function cellKernel(body: string): string {
  return /* wgsl */ `${paramsDeclaration(16)}
${WINDOW_BYTES}
${bindingDeclaration(2, "spans", "vec2u", "read")}
${bindingDeclaration(3, "missing_marks", "u32", "read")}
${bindingDeclaration(4, "reports", "u32", "atomic")}
var<workgroup> report: array<atomic<u32>, 3>;

struct Cell {
  // The value, inside any spaces and quotes.
  span: vec2u,
  quoted: bool,
}

fn report_at() -> u32 { return params[1].z; }

fn decimal_marks() -> vec2u { return params[1].xy; }

// A point may begin a fraction of a second whatever the decimal mark.
fn second_marks() -> vec2u { return vec2u(params[1].x, 0x2eu); }

fn is_missing_mark(span: vec2u) -> bool {
  let size = span.y - span.x;
  for (var at = params[0].z; at < params[0].w; at += 1u + missing_marks[at]) {
    if (missing_marks[at] != size) { continue; }
    var same = 0u;
    while (same < size && missing_marks[at + 1u + same] == byte_at(span.x + same)) { same++; }
    if (same == size) { return true; }
  }
  return false;
}

fn cell_of(field: vec2u) -> Cell {
  let trims = params[0].y != 0u;
  var span = field;
  while (trims && byte_before(span.x, span.y) == 0x20u) { span.x++; }
  let quoted = byte_before(span.x, span.y) == 0x22u;
  span.x += u32(quoted);
  for (; span.y > span.x; span.y--) {
    let byte = byte_at(span.y - 1u);
    if (select(byte != 0x20u || !trims, byte == 0x22u, quoted)) { break; }
  }
  span.y -= u32(quoted);
  return Cell(span, quoted);
}
${body}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  // After a malformed record, some spans were never written.
  if (id.x < params[0].x && atomicLoad(&reports[0]) == 0u) {
    let words = visit(id.x, cell_of(spans[id.x]));
    atomicOr(&report[0], words.x);
    atomicMax(&report[1], words.y);
    atomicMax(&report[2], words.z);
  }
  workgroupBarrier();
  if (lane == 0u) { atomicOr(&reports[report_at()], atomicLoad(&report[0])); }
  if (lane - 1u < 2u) { atomicMax(&reports[report_at() + lane], atomicLoad(&report[lane])); }
}`;
}

export interface CellPass {
  readonly label: string;
  readonly code: string;
  readonly params?: readonly number[];
  readonly written?: readonly Region[];
}

export function visitCells(job: Job, cells: Cells, pass: CellPass): void {
  const { records: { window: { file, data }, rows }, spans, marks, reports, reportAt } = cells;
  const { label, code, params = [], written = [] } = pass;
  job.dispatch({
    label,
    code,
    params: [
      ...[rows, +file.dialect.trim, marks.from, marks.to],
      ...[...MARKS[file.decimal], reportAt, 0],
      ...params,
    ],
    bindings: [data, spans, marks.table, reports, ...written]
      .map((region, i) => ({ region, writes: i > 2 })),
    groups: Math.ceil(rows / 256),
  });
}
