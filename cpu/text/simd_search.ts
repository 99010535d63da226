/** Importing this gives the thread a search of 16 bytes at a time, which only long columns repay. */

import { assemble } from "../../platform/assemble.ts";
import { type Finder, LOADED } from "./search.ts";

// WebAssembly sees only its own memory, so the text is copied there, a stretch at a time.

export const STRETCH_BYTES = 2 ** 16;
/** The addresses of the text to find, and of the stretch. */
const PART = 0, INPUT = 128;

const step = (name: string, by: number): string => `(local.set ${name} (add ${name} ${by}))`;
const input = (at: string): string => `(v128.load offset=${INPUT} ${at})`;

const SOURCE = `
;; The first place from $at, and before $end, at which the $gap + 1 bytes of the part start; or -1.
;; Sixteen places at a time are tested for its first and its last byte.
(func $find (param $at $end $gap i32) (result i32)
  (local $mask $place $i i32) (local $first $last v128)
  (local.set $first (i8x16.splat (load8_u offset=${PART} 0)))
  (local.set $last (i8x16.splat (load8_u offset=${PART} $gap)))
  (loop $blocks
    (local.set $mask (i8x16.bitmask
      (v128.and (i8x16.eq ${input("$at")} $first) (i8x16.eq ${input("(add $at $gap)")} $last))))
    (loop $places
      (if $mask (then
        (local.set $place (add $at (ctz $mask)))
        (if (ge_u $place $end) (then (return -1)))
        (local.set $i 0)
        (loop $bytes
          ${step("$i", 1)}
          (if (ge_u $i $gap) (then (return $place)))
          (br_if $bytes
            (eq (load8_u offset=${INPUT} (add $place $i)) (load8_u offset=${PART} $i))))
        (local.set $mask (and $mask (sub $mask 1)))
        (br $places))))
    ${step("$at", 16)}
    (br_if $blocks (lt_u $at $end)))
  -1)`;

interface Exports {
  readonly memory: WebAssembly.Memory;
  find(at: number, end: number, gap: number): number;
}

let kernel: Exports | null | undefined;

function instantiate(): Exports | null {
  try {
    const module = new WebAssembly.Module(assemble(SOURCE, 2));
    return new WebAssembly.Instance(module).exports as unknown as Exports;
  } catch {
    // A page's security policy may forbid WebAssembly, and the plain search gives the same answers.
    return null;
  }
}

LOADED.finderOf = (text, to, part): Finder | undefined => {
  if (kernel === undefined) kernel = instantiate();
  if (kernel === null) return undefined;
  const { find, memory } = kernel, bytes = new Uint8Array(memory.buffer);
  const gap = part.length - 1, last = to - gap;
  // The copy starts at `first`, and has the whole of any match that starts before `end`.
  let first = 0, end = 0;
  bytes.set(part, PART);
  return (from) => {
    for (; from < last; from = end) {
      if (from >= end) {
        // Shared memory is copied byte by byte unless both sides are aligned alike.
        const shift = (text.byteOffset + from) % 8;
        [first, end] = [from - shift, Math.min(last, from + STRETCH_BYTES)];
        bytes.set(text.subarray(from, end + gap), INPUT + shift);
      }
      const found = find(from - first, end - first, gap);
      if (found >= 0) return first + found;
    }
    return -1;
  };
};
