/** Finds the wanted fields of each record, and checks its shape, as `io/csv/split.ts` does. */

import type { Selected } from "../../../io/csv/selection.ts";
import type { Job } from "../../runtime/job.ts";
import { type Block, type Region, roundUp } from "../../runtime/memory.ts";
import { bindingDeclaration, paramsDeclaration } from "../../wgsl/row_shader.ts";
import { DIALECT, dialectParams, type Records } from "./split.ts";

/** One thread walks a record, and llvmpipe ends a thread's loops after 65,535 turns. */
function longestRecord({ capabilities }: Job): number {
  return capabilities.software ? 2 ** 13 : 2 ** 18;
}

/** WGSL for the bytes of a window, at binding 1. */
export const WINDOW_BYTES: string = /* wgsl */ `
${bindingDeclaration(1, "data", "u32", "read")}
fn byte_at(at: u32) -> u32 { return extractBits(data[at / 4u], 8u * (at % 4u), 8u); }`;

const FIELDS = /* wgsl */ `${paramsDeclaration(12)}
${WINDOW_BYTES}
${bindingDeclaration(2, "ends", "u32", "read")}
${bindingDeclaration(3, "slots", "u32", "read")}
${bindingDeclaration(4, "spans", "vec2u", "write")}
${bindingDeclaration(5, "fault", "u32", "atomic")}
${DIALECT}
const FIELD_START = 0u;
const BARE = 1u;
const QUOTED = 2u;
const CLOSED = 3u;
const PADDED = 4u;

fn split_record(row: u32) -> bool {
  let stop = ends[row];
  var start = first_byte();
  if (row > 0u) { start = ends[row - 1u] + 1u; }
  if (stop - start > params[2].z) { return false; }
  var field = 0u;
  var state = FIELD_START;
  // Where the field ends without the carriage returns that it ends in.
  var solid = start;
  for (var at = start; at <= stop; at++) {
    let byte = select(byte_at(at), newline(), at == stop);
    if (state == QUOTED) {
      if (byte == 0x22u) { state = CLOSED; }
    } else if (byte == delimiter() || byte == newline()) {
      // An earlier newline ends a blank line.
      if (byte == delimiter() || at == stop) {
        if (field == field_count()) { return false; }
        let slot = slots[field];
        if (slot > 0u) {
          spans[(slot - 1u) * params[2].y + row] = vec2u(start, select(at, solid, at == stop));
        }
        field++;
      }
      start = at + 1u;
      state = FIELD_START;
    } else if (byte == 0x22u && (state == FIELD_START || state == CLOSED)) {
      state = QUOTED;
    } else if (state >= CLOSED) {
      if (byte != 0x20u && byte != 0x0du) { return false; }
      state = PADDED;
    } else if (byte != 0x20u || !trims()) {
      state = BARE;
    }
    solid = max(select(at + 1u, solid, byte == 0x0du), start);
  }
  return field == field_count();
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < params[2].x && !split_record(id.x)) { atomicStore(&fault[0], 1u); }
}`;

/** One column's fields. */
export interface Cells {
  readonly records: Records;
  /** Where each begins and ends, with its quotes and spaces. */
  readonly spans: Region;
  /** Words that hold the column's missing marks, each as a size and then a word for each byte. */
  readonly marks: { readonly table: Region; readonly from: number; readonly to: number };
  /** Where kernels report on the column, in the words from `reportAt`. */
  readonly reports: Region;
  readonly reportAt: number;
}

/** The words of a column's report: bits that are ORed, two maxima, and two for its own use. */
const REPORT_WORDS = 5;

export interface Fields {
  readonly cells: readonly Cells[];
  /** What must last until the reports are read. */
  readonly reported: Block;
  /** Waits for each column's report. There are none if a record is malformed or too long. */
  reports(): Promise<Uint32Array[] | undefined>;
}

export function findFields(job: Job, records: Records, columns: readonly Selected[]): Fields {
  const { window: { file, bytes, data }, start, rows, ends } = records, { names } = file;
  const slots = new Map(columns.map(({ name }, i) => [name, i + 1]));
  const words = names.map((name) => slots.get(name) ?? 0), encoder = new TextEncoder();
  const ranges = columns.map(({ missing }) => {
    const from = words.length;
    for (const text of names.length === 1 ? [...missing, ""] : missing) {
      const mark = encoder.encode(text);
      words.push(mark.length, ...mark);
    }
    return { from, to: words.length };
  });
  const table = job.allocate(4 * words.length);
  job.runtime.recorder.write(table, new Uint8Array(Uint32Array.from(words).buffer));
  // Each column's spans start where a binding may.
  const stride = roundUp(rows, 32), spans = job.allocate(8 * stride * columns.length);
  const reports = job.zeroed(4 + 4 * REPORT_WORDS * columns.length);
  job.dispatch({
    label: "find CSV fields",
    code: FIELDS,
    params: [...dialectParams(file, start, bytes), rows, stride, longestRecord(job)],
    bindings: [data, ends, table, spans, reports].map((region, i) => ({ region, writes: i > 2 })),
    groups: Math.ceil(rows / 256),
  });
  const cells = ranges.map((range, i) => ({
    records,
    spans: { block: spans.block, offset: 8 * stride * i, bytes: 8 * stride },
    marks: { table, ...range },
    reports,
    reportAt: 1 + REPORT_WORDS * i,
  }));
  return {
    cells,
    reported: reports.block,
    async reports(): Promise<Uint32Array[] | undefined> {
      const words = await job.readWords(reports);
      if (words[0] !== 0) return undefined;
      return cells.map(({ reportAt }) => words.subarray(reportAt, reportAt + REPORT_WORDS));
    },
  };
}
