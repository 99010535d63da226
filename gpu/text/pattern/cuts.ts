/**
 * Where a long entry is cut, the next piece needs the automaton's state. Threads find what each piece
 * makes of every state that it could begin in, and then one thread follows those maps along the entry.
 *
 * Cuts lie at least a piece apart, so position over piece size numbers them with no list to make, and
 * those of an entry are consecutive.
 */

import { DONE, FAILED, type Table } from "../../../plan/pattern/tables.ts";
import { runKernel } from "../../passes/kernel.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { allocateVector, whole, zeroedVector } from "../../storage/vector.ts";
import { byteReader, LOW_BYTES } from "../../wgsl/bytes.ts";
import { type Pieces, runPieces } from "../pieces.ts";
import { type Loaded, SCAN, WALK, walkWithSlots } from "./automaton.ts";

/** The words of a cut: its position or 0, its entry's span, the two states, and then the slots. */
const AT = 0, START = 1, END = 2;
export const CUT_SCAN = 3, CUT_WALK = 4, CUT_SLOTS = 5;

/** Most automata forget their past within this many bytes, which leaves few states to try. */
const LEAD_IN = 16;
const MOST_MAP_WORDS = 2 ** 24;
/** The cuts that one thread follows in one pass. */
const SOFTWARE_WINDOW = 2 ** 14, HARDWARE_WINDOW = 2 ** 19;

export const CUT_WORD: string = /* wgsl */ `
fn cut_word(cut: u32, word: u32) -> u32 { return cut * (${CUT_SLOTS}u + args.slots) + word; }`;

const LIST = /* wgsl */ `${CUT_WORD}
fn each(p: Piece) {
  if (p.lo == p.start) { return; }
  let cut = p.lo / args.piece_bytes;
  cuts[cut_word(cut, ${AT}u)] = p.lo;
  cuts[cut_word(cut, ${START}u)] = p.start;
  cuts[cut_word(cut, ${END}u)] = p.end;
}`;

/** Runs `each(c, state)` for each cut of a window and each state, with neighbouring cuts together. */
const OVER_CUTS = /* wgsl */ `${LOW_BYTES}${byteReader("text")}${CUT_WORD}

// A pass reads the piece [lo, hi) on its way to the cut, which may be its first or last in the entry.
struct Cut { number: u32, lo: u32, hi: u32, end: u32, first: bool, last: bool }

fn map_word(cut: u32, state: u32) -> u32 { return (cut - args.first_cut) * args.states + state; }

fn cut_at(number: u32) -> Cut {
  let at = cuts[cut_word(number, ${AT}u)];
  let end = cuts[cut_word(number, ${END}u)];
  let leftmost = at - args.size == cuts[cut_word(number, ${START}u)];
  let rightmost = at + args.size >= end;
  if (args.step == 1u) { return Cut(number, at - args.size, at, end, leftmost, rightmost); }
  return Cut(number, at, min(at + args.size, end), end, rightmost, leftmost);
}

fn in_window(number: u32) -> bool { return number - args.first_cut < args.cuts; }

fn run(item: u32) {
  let number = args.first_cut + item % args.cuts;
  if (cuts[cut_word(number, ${AT}u)] != 0u) { each(cut_at(number), item / args.cuts); }
}`;

const MARK_STATES = /* wgsl */ `${OVER_CUTS}${SCAN}
fn each(c: Cut, state: u32) {
  var reached = args.start;
  if (!c.first && args.step == 1u) { reached = scan_forward(state, c.lo - ${LEAD_IN}u, c.lo); }
  if (!c.first && args.step != 1u) { reached = scan_back(state, c.hi, min(c.hi + ${LEAD_IN}u, c.end)); }
  maps[map_word(c.number, reached)] = 1u;
}`;

const MAP_SCAN = /* wgsl */ `${OVER_CUTS}${SCAN}
fn each(c: Cut, state: u32) {
  let word = map_word(c.number, state);
  if (maps[word] == 0u) { return; }
  if (args.step == 1u) { maps[word] = scan_forward(state, c.lo, c.hi); }
  else { maps[word] = scan_back(state, c.lo, c.hi); }
}`;

const MAP_WALK = /* wgsl */ `${OVER_CUTS}${WALK}
fn act(action: u32, at: u32) {}

fn each(c: Cut, state: u32) {
  if (c.first && state != args.start) { return; }
  if (!c.first && walk_move(state, cuts[cut_word(c.number - 1u, ${CUT_SCAN}u)]) == ${FAILED}u) { return; }
  let after = cuts[cut_word(c.number, ${CUT_SCAN}u)];
  maps[map_word(c.number, state)] = walk(state, after, c.lo, c.hi, false);
}`;

/** Follows a state through the maps, or each slot past the pieces that leave it alone. */
const FOLLOW = /* wgsl */ `${OVER_CUTS}
fn each(origin: Cut, slot: u32) {
  let before = origin.number - args.step;
  if (!origin.first && in_window(before)) { return; }
  let word = args.word + slot;
  var value = args.start;
  if (!origin.first) { value = cuts[cut_word(before, word)]; }
  var number = origin.number;
  loop {
    let own = cuts[cut_word(number, word)];
    if (word < ${CUT_SLOTS}u) { value = maps[map_word(number, value)]; }
    else if (own != 0u) { value = own; }
    cuts[cut_word(number, word)] = value;
    if (cut_at(number).last || !in_window(number + args.step)) { break; }
    number += args.step;
  }
}`;

const KEEP_SLOTS = /* wgsl */ `${OVER_CUTS}
fn matched(at: u32) {}

fn each(c: Cut, unused: u32) {
  var state = args.walk_start;
  if (!c.first) { state = cuts[cut_word(c.number - 1u, ${CUT_WALK}u)]; }
  if (state == ${DONE}u) { return; }
  walk(state, cuts[cut_word(c.number, ${CUT_SCAN}u)], c.lo, c.hi, false);
  for (var i = 0u; i < args.slots; i++) { cuts[cut_word(c.number, ${CUT_SLOTS}u + i)] = slots[i]; }
}`;

/** The automaton's states and slots at every cut of `pieces`. */
export function statesAtCuts(job: Job, pieces: Pieces, loaded: Loaded): Region {
  const { automaton, tables, params } = loaded, { chunk: { bytes }, size } = pieces;
  if (pieces.records === undefined) return job.allocate(4);
  const count = Math.ceil(bytes.bytes / size), { software, bindingBytes } = job.capabilities;
  const region = whole(zeroedVector(job, count * (CUT_SLOTS + params.slots)));
  const cuts = { region, access: "write" } as const, label = "carry a pattern across long text";
  runPieces(job, pieces, { label, code: LIST, params, buffers: { cuts } });

  /** Runs each kernel, with so many threads for a cut, on one window of cuts after another. */
  const sweep = (
    { states, start }: Pick<Table, "states" | "start">,
    word: number,
    step: 1 | -1,
    kernels: readonly [code: string, threads: number][],
  ): void => {
    const fitting = Math.floor(Math.min(MOST_MAP_WORDS, bindingBytes / 8) / states);
    const window = Math.min(count, fitting, software ? SOFTWARE_WINDOW : HARDWARE_WINDOW);
    const mark = job.mark(), maps = whole(allocateVector(job, window * states));
    const buffers = {
      text: { region: bytes },
      tables: { region: tables },
      cuts,
      maps: { region: maps, access: "write" },
    } as const;
    for (let done = 0; done < count; done += window) {
      const some = Math.min(window, count - done), first = step === 1 ? done : count - done - some;
      const own = { ...params, size, states, start, word, step, first_cut: first, cuts: some };
      job.runtime.recorder.clear(maps);
      for (const [code, threads] of kernels) {
        runKernel(job, { label, code, params: own, buffers }, some * threads);
      }
    }
    job.freeSince(mark);
  };

  const { scan } = automaton, step = automaton.kind === "tester" ? 1 : -1;
  sweep(scan, CUT_SCAN, step, [[MARK_STATES, scan.states], [MAP_SCAN, scan.states], [FOLLOW, 1]]);
  if (automaton.kind === "finder") {
    sweep(automaton.walk, CUT_WALK, 1, [[MAP_WALK, automaton.walk.states], [FOLLOW, 1]]);
    const keep = walkWithSlots(automaton) + KEEP_SLOTS;
    sweep({ states: 1, start: 0 }, CUT_SLOTS, 1, [[keep, 1], [FOLLOW, params.slots]]);
  }
  return region;
}
