/**
 * Finds where records end. Whether a newline ends one depends on every quote before it, so each
 * thread runs the quoting automaton over its segment from every state, and a prefix scan then
 * tells it which state it really began in.
 */

import type { CsvFile } from "../../../io/csv/layout.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { bindingDeclaration, paramsDeclaration } from "../../wgsl/row_shader.ts";
import type { Loaded } from "./windows.ts";

const SEGMENT_BYTES = 256, TILE_BYTES = 256 * SEGMENT_BYTES;

const enum Phase {
  Summarise,
  ScanTiles,
  Mark,
}

/** The states. Inside quotes, a quote closes them unless the next byte opens them again. */
const OUTSIDE = 0, QUOTED = 1, CLOSED = 2;
/** How far a thread looks back over spaces. Any more are left to the host. */
const MOST_SPACES = 64;

/** The next state for each state, in two bits each. */
function moves(...next: number[]): string {
  return `${next.reduce((table, state, i) => table | state << 2 * i, 0)}u`;
}

/** WGSL for the first two vectors of parameters, which {@link dialectParams} gives. */
export const DIALECT: string = /* wgsl */ `
fn first_byte() -> u32 { return params[0].x; }
fn window_size() -> u32 { return params[0].y; }
fn field_count() -> u32 { return params[0].z; }
fn delimiter() -> u32 { return params[1].x; }
fn newline() -> u32 { return params[1].y; }
fn trims() -> bool { return params[1].z != 0u; }`;

export function dialectParams({ dialect, names }: CsvFile, start: number, size: number): number[] {
  return [start, size, names.length, 0, dialect.delimiter, dialect.newline, +dialect.trim, 0];
}

const SPLIT = /* wgsl */ `${paramsDeclaration(12)}
${bindingDeclaration(1, "data", "vec4u", "read")}
${bindingDeclaration(2, "segments", "vec4u", "write")}
${bindingDeclaration(3, "tiles", "vec4u", "write")}
${bindingDeclaration(4, "ends", "u32", "write")}
${bindingDeclaration(5, "found", "u32", "atomic")}
${DIALECT}
var<workgroup> shared_paths: array<vec4u, 128>;
var<workgroup> shared_found: array<atomic<u32>, 2>;

// A path is a state and four times a count of records. A summary has one for each first state.
const NO_BYTES = vec4u(0u, 1u, 2u, 3u);

fn follow(path: u32, summary: vec4u) -> u32 {
  return (path & ~3u) + summary[path & 3u];
}

fn joined(a: vec4u, b: vec4u) -> vec4u {
  return vec4u(follow(a.x, b), follow(a.y, b), follow(a.z, b), follow(a.w, b));
}

fn byte_at(at: u32) -> u32 { return extractBits(data[at / 16u][at / 4u % 4u], 8u * (at % 4u), 8u); }

// A bit for each of 16 bytes that is the given one.
fn places_of(bytes: vec4u, byte: u32) -> u32 {
  let low = vec4u(0x7f7f7f7fu);
  let difference = bytes ^ vec4u(byte * 0x01010101u);
  let equal = ~(((difference & low) + low) | difference | low) >> vec4u(7u);
  return dot((equal * 0x10204080u) >> vec4u(28u), vec4u(1u, 16u, 256u, 4096u));
}

// Whether the newline at a place ends a line that is no record.
fn ends_blank_line(end: u32) -> bool {
  if (field_count() == 1u && end < window_size()) { return false; }
  for (var at = end; at > first_byte(); at--) {
    let byte = byte_at(at - 1u);
    if (byte == newline()) { break; }
    let solid = (byte != 0x20u && byte != 0x0du) || field_count() == 1u;
    if (solid || end - at > ${MOST_SPACES}u) { return false; }
  }
  return true;
}

// The next states after a quote, or 0 if it follows too many spaces to tell.
fn moves_at_quote(quote: u32) -> u32 {
  for (var at = quote; at > first_byte(); at--) {
    let byte = byte_at(at - 1u);
    if (byte == delimiter() || byte == newline()) { break; }
    if (byte == 0x22u && at == quote) { return ${moves(OUTSIDE, CLOSED, QUOTED)}; }
    if (byte != 0x20u || !trims()) { return ${moves(OUTSIDE, CLOSED, OUTSIDE)}; }
    if (quote - at > ${MOST_SPACES}u) { return 0u; }
  }
  return ${moves(QUOTED, CLOSED, QUOTED)};
}

// Only quotes and newlines change a path.
fn walk(segment: u32, entry: vec4u, marks: bool) -> vec4u {
  let begin = (first_byte() & ~15u) + ${SEGMENT_BYTES}u * segment;
  let extent = params[2].y;
  var paths = entry;
  var reached = vec2u();
  for (var base = begin; base < min(begin + ${SEGMENT_BYTES}u, extent); base += 16u) {
    let bytes = data[base / 16u];
    let last = 1u << min(window_size() - base, 16u);
    let inside = (last - 1u) & (0xffffu << (max(first_byte(), base) - base));
    let quotes = places_of(bytes, 0x22u) & inside;
    let imagined = select(0u, last & 0xffffu, extent > window_size());
    var events = quotes | (places_of(bytes, newline()) & inside) | imagined;
    for (; events != 0u; events &= events - 1u) {
      let bit = firstTrailingBit(events);
      let at = base + bit;
      let states = paths & vec4u(3u);
      let counts = marks && states.x != ${QUOTED}u && paths.x / 4u < params[2].z;
      if (((quotes >> bit) & 1u) != 0u) {
        let next = moves_at_quote(at);
        if (next == 0u && counts) { atomicStore(&found[2], 1u); }
        let sure = vec4u(next | ${moves(OUTSIDE, CLOSED)});
        paths += ((sure >> (2u * states)) & vec4u(3u)) - states;
        continue;
      }
      let record = u32(!ends_blank_line(at));
      if (counts) {
        if (record == 1u) { ends[paths.x / 4u] = at; }
        reached = vec2u(paths.x / 4u + record, min(at + 1u, window_size()));
      }
      paths += select(vec4u(4u * record), vec4u(), states == vec4u(${QUOTED}u));
    }
  }
  atomicMax(&shared_found[0], reached.x);
  atomicMax(&shared_found[1], reached.y);
  return paths;
}

// The summary of all lower lanes. Each round hands the lower half of a run to the upper.
fn scan_lanes(lane: u32, own: vec4u) -> vec4u {
  var before = NO_BYTES;
  for (var half = 1u; half < 256u; half *= 2u) {
    let run = lane / (2u * half);
    if (lane % (2u * half) == half - 1u) { shared_paths[run] = joined(before, own); }
    workgroupBarrier();
    if ((lane & half) != 0u) { before = joined(shared_paths[run], before); }
    workgroupBarrier();
  }
  return before;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let phase = params[2].x;
  let segment = 256u * group.x + lane;
  let share = (params[2].w + 255u) / 256u;
  let last_tile = min(share * (lane + 1u), params[2].w);
  var own = NO_BYTES;
  if (phase == ${Phase.ScanTiles}u) {
    for (var tile = share * lane; tile < last_tile; tile++) { own = joined(own, tiles[tile]); }
  } else {
    if (phase == ${Phase.Mark}u) { own = vec4u(follow(tiles[group.x].x, segments[segment])); }
    own = walk(segment, own, phase == ${Phase.Mark}u);
  }
  if (phase == ${Phase.Mark}u) {
    workgroupBarrier();
    if (lane < 2u) { atomicMax(&found[lane], atomicLoad(&shared_found[lane])); }
    return;
  }
  var before = scan_lanes(lane, own);
  if (phase == ${Phase.Summarise}u) {
    segments[segment] = before;
    if (lane == 255u) { tiles[group.x] = joined(before, own); }
    return;
  }
  for (var tile = share * lane; tile < last_tile; tile++) {
    let summary = tiles[tile];
    tiles[tile] = before;
    before = joined(before, summary);
  }
}`;

/** Whole records of a window, in bytes `[start, end)` of it. */
export interface Records {
  readonly window: Loaded;
  readonly start: number;
  readonly end: number;
  readonly rows: number;
  /** Where each one's newline is. */
  readonly ends: Region;
}

/** Starts to find up to `most` records from `start`, where one begins. The result waits for them. */
export function splitRecords(
  job: Job,
  window: Loaded,
  start: number,
  most: number,
): () => Promise<Records> {
  const { file, bytes, final, data } = window;
  // A newline is imagined after the file's last byte.
  const extent = bytes + +final, tiles = Math.ceil((extent - (start & ~15)) / TILE_BYTES);
  const ends = job.allocate(4 * Math.min(most, extent));
  const found = job.zeroed(12), mark = job.mark();
  const written = [job.allocate(16 * 256 * tiles), job.allocate(16 * tiles), ends, found];
  for (const phase of [Phase.Summarise, Phase.ScanTiles, Phase.Mark]) {
    job.dispatch({
      label: "find CSV records",
      code: SPLIT,
      params: [...dialectParams(file, start, bytes), phase, extent, most, tiles],
      bindings: [data, ...written].map((region, i) => ({ region, writes: i > 0 })),
      groups: phase === Phase.ScanTiles ? 1 : tiles,
    });
  }
  job.freeSince(mark);
  job.runtime.recorder.start();
  return async () => {
    const [rows, end, unsure] = await job.readWords(found);
    if (unsure) return { window, start, end: start, rows: 0, ends };
    return { window, start, end: Math.max(start, end), rows, ends };
  };
}
