/** Makes a column's fields into text. */

import { runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { textsOfChunks } from "../../storage/device_texts.ts";
import { whole, zeroedPlane } from "../../storage/plane.ts";
import { blocksOf } from "../../storage/stored.ts";
import { encodeRepeats, plainColumn } from "../../text/columns.ts";
import { BYTE_WRITER, byteReader, LOW_BYTES } from "../../wgsl/bytes.ts";
import { bindingDeclaration } from "../../wgsl/row_shader.ts";
import { cellKernel, visitCells } from "./cells.ts";
import type { Cells } from "./fields.ts";
import { type Conversion, MISSING, REFUSED, SELECTORS } from "./values.ts";

/** A bit of a column's report: some text holds doubled quotes. */
const ESCAPED = 4;

const TEXTS = cellKernel(/* wgsl */ `${SELECTORS}
${bindingDeclaration(6, "entries", "vec2u", "write")}

fn visit(row: u32, cell: Cell) -> vec3u {
  if (cell.marked && !cell.quoted) {
    entries[row] = cell.span.xx;
    return vec3u(${MISSING}u, 0u, 0u);
  }
  set_present(row);
  entries[row] = cell.span;
  var flags = 0u;
  // How many more bytes the character has, and the least and greatest that the next may be.
  var owed = 0u;
  var range = vec2u();
  for (var at = cell.span.x; at < cell.span.y; at++) {
    let byte = byte_at(at);
    if (owed > 0u) {
      if (byte < range.x || byte > range.y) { break; }
      owed--;
      range = vec2u(0x80u, 0xbfu);
    } else if (byte >= 0x80u) {
      owed = countLeadingZeros(~(byte << 25u)) + u32(byte < 0xc0u);
      if (byte < 0xc2u || byte > 0xf4u) { break; }
      range.x = select(select(0x80u, 0x90u, byte == 0xf0u), 0xa0u, byte == 0xe0u);
      range.y = select(select(0xbfu, 0x8fu, byte == 0xf4u), 0x9fu, byte == 0xedu);
    } else if (byte == 0x22u && cell.quoted) {
      flags = ${ESCAPED}u;
    }
  }
  return vec3u(select(flags, ${REFUSED}u, owed > 0u), cell.span.y - cell.span.x, 0u);
}`);

const UNESCAPE = /* wgsl */ `${LOW_BYTES}
${byteReader("data")}
${BYTE_WRITER}

fn writes_output() -> bool { return true; }

fn run(row: u32) {
  let span = entries[row];
  // Only quoted text follows a quote.
  let quoted = span.x > 0u && data_byte(span.x - 1u) == 0x22u;
  begin_output(span.x);
  for (var at = span.x; at < span.y; at++) {
    let byte = data_byte(at);
    emit(byte, 1u);
    at += u32(quoted && byte == 0x22u);
  }
  end_output();
  entries[row].y = out_at;
}`;

/** A copy of the entries with their doubled quotes halved. Other queries may want the window again. */
function unescaped(job: Job, data: Region, entries: Region, rows: number): Region {
  const out = job.zeroed(data.bytes);
  runKernel(job, {
    label: "halve doubled quotes",
    code: UNESCAPE,
    buffers: {
      data: { region: data },
      entries: { region: entries, access: "write", element: "vec2u" },
      out: { region: out, access: "atomic" },
    },
  }, rows);
  return out;
}

export function convertTexts(job: Job, cells: Cells): Conversion {
  const { rows, window: { data } } = cells.records;
  const selectors = zeroedPlane(job, rows, 1), spans = job.allocate(8 * rows);
  visitCells(job, cells, {
    label: "find CSV text",
    code: TEXTS,
    written: [whole(selectors), spans],
  });
  return async ([flags, longest]) => {
    const mark = job.mark(), bytes = flags & ESCAPED ? unescaped(job, data, spans, rows) : data;
    const texts = textsOfChunks([{ count: rows, bytes, spans, stride: 2, base: 0, longest }]);
    const plain = plainColumn(job, texts, flags & MISSING ? selectors : undefined);
    const column = await encodeRepeats(job, plain);
    job.freeSince(mark, blocksOf([column]));
    return column;
  };
}
