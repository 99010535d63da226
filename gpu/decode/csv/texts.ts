/**
 * Makes a column's fields into a dictionary and codes. One pass finds equal fields by a hash table,
 * and a second copies each distinct one out of the window.
 */

import { encodingOf } from "../../expressions/store.ts";
import { HASH_MIX } from "../../primitives/hash.ts";
import type { Job } from "../../runtime/job.ts";
import { textsOfChunks } from "../../storage/device_texts.ts";
import { NO_TEXT, resident } from "../../storage/dictionaries.ts";
import { whole, zeroedVector } from "../../storage/vector.ts";
import { storedOf } from "../../storage/stored.ts";
import { BYTE_WRITER, LOW_BYTES } from "../../wgsl/bytes.ts";
import { bindingDeclaration } from "../../wgsl/row_shader.ts";
import { cellKernel, visitCells } from "./cells.ts";
import type { Cells } from "./fields.ts";
import { type Conversion, MISSING, REFUSED, SELECTORS } from "./values.ts";

/** A bit of a column's report: some text holds doubled quotes. */
const ESCAPED = 4;

// The first row of a text has its code and one more than the place of its bytes. Any other has that
// row and 0, and a missing one has itself.
const MATCH = cellKernel(/* wgsl */ `${SELECTORS}
${bindingDeclaration(6, "matches", "vec2u", "write")}
${bindingDeclaration(7, "slots", "u32", "atomic")}
${HASH_MIX}

// Checks that it is UTF-8. Gives its flags and its hash.
fn inspect(cell: Cell) -> vec2u {
  var flags = 0u;
  var hash = params[2].y;
  // How many more bytes the character has, and the least and greatest that the next may be.
  var owed = 0u;
  var range = vec2u();
  for (var at = cell.span.x; at < cell.span.y; at++) {
    let byte = byte_at(at);
    hash = hash_mix(hash) + byte;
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
  return vec2u(select(flags, ${REFUSED}u, owed > 0u), hash_mix(hash));
}

fn same_text(a: Cell, b: Cell) -> bool {
  var left = a.span.y - a.span.x;
  if (left != b.span.y - b.span.x) { return false; }
  for (; left > 0u; left--) {
    let byte = byte_at(a.span.x + left - 1u);
    if (byte != byte_at(b.span.x + left - 1u) || (byte == 0x22u && a.quoted != b.quoted)) { break; }
  }
  return left == 0u;
}

fn visit(row: u32, cell: Cell) -> vec3u {
  matches[row] = vec2u(row, 0u);
  if (!cell.quoted && is_missing_mark(cell.span)) { return vec3u(${MISSING}u, 0u, 0u); }
  set_present(row);
  let size = cell.span.y - cell.span.x;
  let found = inspect(cell);
  var slot = u32_mul_wide(found.y, params[2].x).y;
  // The table is at most half full, so only a device that cuts loops short can run out of tries.
  for (var tries = 0u; tries < 4096u; tries++) {
    let held = atomicLoad(&slots[slot]);
    if (held == 0u) {
      if (!atomicCompareExchangeWeak(&slots[slot], 0u, row + 1u).exchanged) { continue; }
      let code = atomicAdd(&reports[report_at() + 3u], 1u);
      matches[row] = vec2u(code, atomicAdd(&reports[report_at() + 4u], size) + 1u);
    } else if (same_text(cell, cell_of(spans[held - 1u]))) {
      matches[row].x = held - 1u;
    } else {
      slot = (slot + 1u) % params[2].x;
      continue;
    }
    return vec3u(found.x, size, 0u);
  }
  return vec3u(${REFUSED}u, 0u, 0u);
}`);

const GATHER = cellKernel(/* wgsl */ `${LOW_BYTES}
${bindingDeclaration(5, "matches", "vec2u", "write")}
${bindingDeclaration(6, "codes", "u32", "atomic")}
${bindingDeclaration(7, "entries", "vec2u", "write")}
${bindingDeclaration(8, "out", "u32", "atomic")}
${BYTE_WRITER}

fn writes_output() -> bool { return true; }

fn visit(row: u32, cell: Cell) -> vec3u {
  var first = matches[row];
  if (first.y == 0u) {
    first = matches[first.x];
  } else {
    begin_output(first.y - 1u);
    for (var at = cell.span.x; at < cell.span.y; at++) {
      let byte = byte_at(at);
      emit(byte, 1u);
      at += u32(cell.quoted && byte == 0x22u);
    }
    end_output();
    entries[first.x] = vec2u(out_start, out_at);
  }
  let place = row * params[2].x;
  if (first.y != 0u) { atomicOr(&codes[place / 4u], first.x << (8u * (place % 4u))); }
  return vec3u();
}`);

export function convertTexts(job: Job, cells: Cells): Conversion {
  const { rows } = cells.records, selectors = zeroedVector(job, rows, 1);
  const matches = job.allocate(8 * rows), mark = job.mark(), slots = 2 * rows + 16;
  visitCells(job, cells, {
    label: "find equal CSV texts",
    code: MATCH,
    // No result depends on the seed, and no file can hold texts that always collide.
    params: [slots, Math.random() * 2 ** 32 >>> 0],
    written: [whole(selectors), matches, job.zeroed(4 * slots)],
  });
  job.freeSince(mark);
  return ([flags, longest, , count, size]) => {
    const bytes = job.zeroed(size + 8), spans = job.allocate(8 * count);
    const texts = textsOfChunks([{ count, bytes, spans, stride: 2, base: 0, longest }]);
    // A quote can be written in two ways, so texts that hold one may repeat.
    const dictionary = count === 0 ? NO_TEXT : resident(texts, !(flags & ESCAPED));
    const codes = zeroedVector(job, rows, encodingOf("string", { dictionary }).width);
    visitCells(job, cells, {
      label: "gather CSV texts",
      code: GATHER,
      params: [codes.width],
      written: [matches, whole(codes), spans, bytes],
    });
    const parts = { payload: [codes], dictionary };
    return storedOf("string", rows, flags & MISSING ? { ...parts, selectors } : parts);
  };
}
