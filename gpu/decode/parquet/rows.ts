/** Writes a column's vectors. Each row finds its page, its value there, and that value's bytes. */

import type { Conversion } from "../../../io/parquet/encoded.ts";
import { PHYSICAL } from "../../../io/parquet/leaf_types.ts";
import { runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import { allocateVector, type Vector, whole, type Width } from "../../storage/vector.ts";
import type { ColumnLayout } from "./layout.ts";
import { constants, type PageRecord, search, STATUS } from "./records.ts";
import { PAGES, type PageTables } from "./sums.ts";

const STEP = { none: 0, millis: 1, nanos: 2, exactNanos: 3, fraction: 4 } as const;
/** What a 32-bit integer is shifted by, so that it orders as an unsigned word. */
export const BIAS = 2 ** 31;

const ROWS = /* wgsl */ `${PAGES}
${constants("PHYSICAL", PHYSICAL)}
${constants("STEP", STEP)}
${search("page_of", "pages[i].first_row")}

var<private> sound: bool;
// Its position, first item and count.
var<private> last_run: vec3u;

fn require_that(test: bool) { sound = sound && test; }

fn run_value(s: Stream, item: u32) -> u32 {
  // The next row is mostly in the same run.
  if (item - last_run.y >= last_run.z) {
    let located = token_of(s, item);
    last_run = vec3u(located.x, item - located.y, run_at(located.x, s.width).count);
  }
  let token = vec2u(last_run.x, item - last_run.y);
  let found = run_at(token.x, s.width);
  // A repeated value has whole bytes.
  let width = select((s.width + 7u) & ~7u, s.width, found.is_packed);
  let index = select(0u, token.y, found.is_packed);
  let start = found.start + (index >> 3u) * width;
  let bit = (index & 7u) * width;
  require_that(item < s.total && start + (bit + width + 7u) / 8u <= s.end);
  return bits_at(start, bit, width);
}

// A value's bytes, which lie stride apart, as a little-endian number.
fn stored_value(page: Page, at: u32, stride: u32) -> vec4u {
  if (stride == 1u && page.physical != PHYSICAL_FIXED) {
    var value = vec4u(bytes_word(at), 0u, 0u, 0u);
    if (page.size > 4u) { value.y = bytes_word(at + 4u); }
    if (page.size > 8u) { value.z = bytes_word(at + 8u); }
    return value;
  }
  let big_endian = page.physical == PHYSICAL_FIXED;
  var value = vec4u(select(0u, 0xffffffffu, big_endian && bytes_byte(at) > 127u));
  for (var i = 0u; i < page.size; i++) {
    let byte = bytes_byte(at + stride * select(page.size - 1u - i, i, big_endian));
    value = (value << vec4u(8u)) | vec4u(byte, value.xyz >> vec3u(24u));
  }
  return value;
}

fn raw_value(page: Page, s: Stream, item: u32) -> vec4u {
  let is_text = page.size == 0u;
  var at = s.start + item * page.size;
  var stride = 1u;
  if (s.kind == KIND_CODES || s.kind == KIND_FLAGS) {
    let code = run_value(s, item);
    if (s.kind == KIND_FLAGS) { return vec4u(code & 1u, 0u, 0u, 0u); }
    require_that(code < page.dictionary_count);
    if (is_text) { return vec4u(page.dictionary + code, 0u, 0u, 0u); }
    at = page.dictionary + select(0u, code, sound) * page.size;
  } else if (is_text) {
    return vec4u(page.first_entry + item, 0u, 0u, 0u);
  } else if (s.kind == KIND_DELTAS) {
    return vec4u(delta_sum(page, item + 1u), 0u, 0u);
  } else if (page.physical == PHYSICAL_BOOL) {
    require_that(item / 8u < s.end - s.start);
    return vec4u(bits_at(s.start, item, 1u), 0u, 0u, 0u);
  } else if (s.kind == KIND_SPLIT) {
    stride = present_count(page);
    require_that(stride * page.size == s.end - s.start);
    at = s.start + item;
  } else {
    require_that(at + page.size <= s.end);
  }
  return stored_value(page, at, stride);
}

fn converted(page: Page, raw: vec4u) -> vec2u {
  var value = raw.xy;
  if (page.physical == PHYSICAL_FIXED) {
    require_that(all(raw.zw == vec2u(0u - (raw.y >> 31u))));
  } else if (page.size <= 4u) {
    let signed = i64_from_i32(extractBits(bitcast<i32>(raw.x), 0u, page.bits));
    value = select(vec2u(extractBits(raw.x, 0u, page.bits), 0u), signed, page.extends_sign != 0u);
  }
  let least = vec2u(page.least_low, page.least_high);
  require_that(!u64_lt(u64_sub(vec2u(page.most_low, page.most_high), least), u64_sub(value, least)));
  if (page.step == STEP_NONE) { return value; }
  if (page.step == STEP_MILLIS) { return u64_mul(value, vec2u(1000u, 0u)); }
  if (page.step == STEP_FRACTION) {
    return f64_div(f64_from_i64(value), vec2u(page.divisor_low, page.divisor_high));
  }
  // Long division by 1000, in halves of words. The complement of a negative number makes it floor.
  let sign = vec2u(0u - (value.y >> 31u));
  let size = value ^ sign;
  let upper = ((size.y % 1000u) << 16u) | (size.x >> 16u);
  let lower = ((upper % 1000u) << 16u) | (size.x & 0xffffu);
  let micros = vec2u(((upper / 1000u) << 16u) | (lower / 1000u), size.y / 1000u) ^ sign;
  require_that(page.step == STEP_NANOS || lower % 1000u == (sign.x & 999u));
  if (page.physical != PHYSICAL_I96) { return micros; }
  let days = u64_sub(i64_from_i32(bitcast<i32>(raw.z)), vec2u(2440588u, 0u));
  return u64_add(micros, u64_mul(days, vec2u(${86_400_000_000 % 2 ** 32}u, ${
  Math.floor(86_400_000_000 / 2 ** 32)
}u)));
}

// A thread takes the four rows that share a word of selectors.
fn run(quad: u32) {
  sound = true;
  var index = page_of(args.first_page, args.end_page, 4u * quad);
  var page = pages[index];
  var values = streams[2u * index + 1u];
  var present = 0u;
  var narrow = vec2u();
  var extremes = vec2u();
  var flags = 0u;
  for (var lane = 0u; lane < 4u; lane++) {
    let row = 4u * quad + lane;
    var value = vec2u();
    if (row < args.rows) {
      while (index + 1u < args.end_page && pages[index + 1u].first_row <= row) {
        index++;
        page = pages[index];
        values = streams[2u * index + 1u];
        last_run = vec3u();
      }
      var item = row - page.first_row + page.skipped;
      var is_present = true;
      if (page.optional == 2u) {
        let word = page.first_word + item / 32u;
        is_present = ((sums[word] >> (item & 31u)) & 1u) != 0u;
        let before = sums[args.counts + word] - sums[args.counts + page.first_word];
        item = before + countOneBits(extractBits(sums[word], 0u, item & 31u));
      }
      if (is_present) {
        value = converted(page, raw_value(page, values, item));
        present |= 1u << (8u * lane);
        extremes = max(extremes, vec2u(value.x ^ ${BIAS}u, ~(value.x ^ ${BIAS}u)));
        if (value.y != 0u - (value.x >> 31u)) { flags = FLAG_WIDE; }
      }
    }
    if (args.width == 8u) {
      payload[2u * row] = value.x;
      payload[2u * row + 1u] = value.y;
    } else if (args.width == 4u) {
      payload[row] = value.x;
    } else {
      let bit = 8u * args.width * lane;
      let shifted = (value.x & low_bytes(args.width)) << (bit & 31u);
      narrow |= select(vec2u(shifted, 0u), vec2u(0u, shifted), bit >= 32u);
    }
  }
  if (args.width <= 2u) { payload[args.width * quad] = narrow.x; }
  if (args.width == 2u) { payload[2u * quad + 1u] = narrow.y; }
  if (args.sparse != 0u) { selectors[quad] = present; }
  if (args.measures != 0u) {
    keep_greatest(args.column, ${STATUS.greatest}u, extremes.x);
    keep_greatest(args.column, ${STATUS.least}u, extremes.y);
  }
  flags |= select(FLAG_REFUSED, 0u, sound);
  if (flags != 0u) { raise(args.column, flags); }
}`;

/** The fields of a page's record that say how its values convert. */
export function conversionRecord({ bits, signed, range, step, divisor }: Conversion): PageRecord {
  const [least_low, least_high, most_low, most_high] = new Uint32Array(
    BigInt64Array.from(range).buffer,
  );
  const [divisor_low, divisor_high] = new Uint32Array(Float64Array.of(divisor).buffer);
  return {
    bits,
    extends_sign: +signed,
    least_low,
    least_high,
    most_low,
    most_high,
    step: STEP[step],
    divisor_low,
    divisor_high,
  };
}

/** With `measures`, the status tells the extremes of integers that fit 32 bits. */
export function writeRows(
  job: Job,
  tables: PageTables,
  { index, firstPage, endPage, rows, sparse }: ColumnLayout,
  width: Width,
  measures: boolean,
): { payload: Vector; selectors: Vector } {
  const payload = allocateVector(job, rows, width),
    selectors = allocateVector(job, sparse ? rows : 0, 1);
  runKernel(job, {
    label: "decode values",
    code: ROWS,
    params: {
      ...tables.params,
      column: index,
      first_page: firstPage,
      end_page: endPage,
      rows,
      width,
      sparse: +sparse,
      measures: +measures,
    },
    buffers: {
      ...tables.buffers,
      payload: { region: whole(payload), access: "write" },
      selectors: { region: whole(selectors), access: "write" },
    },
  }, Math.ceil(rows / 4));
  return { payload, selectors };
}
