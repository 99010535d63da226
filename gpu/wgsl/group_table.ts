/**
 * Renders the two places in which rows meet their groups. The table in device memory has a slot for
 * every group. Each workgroup has lines in its own memory, in several copies so that threads seldom
 * collide, and merges them into the table at the end. If the slots outnumber the lines, a line belongs
 * to the first slot that claims it: a frequent key is sure to get one, so skew does not queue threads
 * at one address.
 */

import { addDigitFunction, inMemory, inRegisters, type Place } from "./places.ts";

/** Consecutive words of a slot, and how two of them combine. Added words carry into the next. */
export interface Field {
  readonly at: number;
  readonly words: number;
  readonly merge: "add" | "max" | "or";
}

export interface GroupTable {
  /** The name of the table's binding, and the number of its slots. */
  readonly table: string;
  readonly slots: string;
  readonly words: number;
  readonly fields: readonly Field[];
  readonly threads: number;
  readonly copies: number;
  readonly nearWords: number;
  /** The number of lines, a power of two, if they must be claimed. */
  readonly claimed?: number;
  /** Whether the one slot is first kept in each thread's registers. */
  readonly registers?: boolean;
}

/** An odd line length spreads lines over the banks of workgroup memory. */
export function lineWords(words: number): number {
  return words | 1;
}

function merge({ table, copies }: GroupTable, { at, words, merge }: Field): string {
  // Each line starts at another copy, to keep threads on different banks.
  const own = `atomicLoad(&near[start + word * ${copies}u + ((copy + line) & ${copies - 1}u)])`;
  const cell = `&${table}[first + word]`;
  const step = {
    add: `total = u64_add(total, vec2u(${own}, 0u));`,
    max: `total.x = max(total.x, ${own});`,
    or: `total.x |= ${own};`,
  }[merge];
  const flush = {
    add: `total.y += u32(atomicAdd(${cell}, total.x) > ~total.x);`,
    max: `atomicMax(${cell}, total.x);`,
    or: `atomicOr(${cell}, total.x);`,
  }[merge];
  return `total = vec2u();
    for (var word = ${at}u; word < ${at + words}u; word++) {
      total = vec2u(total.y, 0u);
      for (var copy = 0u; copy < ${copies}u; copy++) { ${step} }
      if (total.x != 0u) { ${flush} }
    }`;
}

/** Adds a thread's registers to its line. */
function spill({ at, words, merge }: Field, near: Place): string {
  const own = Array.from({ length: words }, (_, i) => `own${at + i}`);
  if (merge !== "add") return own.map((word, i) => near[merge](at + i, word)).join(" ");
  const term = { digits: own, position: "0u", negative: "false" };
  return `{ ${near.addLimbs(at, { limbs: words, positions: [0, 0] }, term)} }`;
}

/** The WGSL that applies `change` to slot number `slot`. */
export function renderGroupTable(
  shape: GroupTable,
  slot: string,
  change: (place: Place) => string,
): { declarations: string; body: string; epilogue: string } {
  const { table, slots, words, fields, threads, copies, nearWords, claimed, registers } = shape;
  const line = lineWords(words) * copies, near = inMemory("near", copies);
  const atLine = (index: string): string =>
    `let first_word = ${index} * ${line}u + (lane & ${copies - 1}u);\n    `;

  let declarations = `var<workgroup> near: array<atomic<u32>, ${nearWords}>;` +
    addDigitFunction("near", copies);
  let body: string, epilogue = "";
  if (registers) {
    for (let word = 0; word < words; word++) declarations += `\nvar<private> own${word}: u32;`;
    body = change(inRegisters);
    epilogue = `{\n    ${atLine("0u")}${
      fields.map((field) => spill(field, near)).join("\n    ")
    }\n  }`;
  } else if (claimed === undefined) {
    body = atLine(slot) + change(near);
  } else {
    declarations += `\nvar<workgroup> owners: array<atomic<u32>, ${claimed}>;` +
      addDigitFunction(table, 1);
    body = `let line = ((${slot} * 0x9e3779b1u) >> 16u) & ${claimed - 1}u;
  var owner = atomicLoad(&owners[line]);
  if (owner == 0u && atomicCompareExchangeWeak(&owners[line], 0u, ${slot} + 1u).exchanged) {
    owner = ${slot} + 1u;
  }
  if (owner == ${slot} + 1u) {
    ${atLine("line")}${change(near)}
  } else {
    let first_word = ${slot} * ${words}u;
    ${change(inMemory(table, 1))}
  }`;
  }
  epilogue += `
  workgroupBarrier();
  for (var line = lane; line < ${claimed ? `${claimed}u` : slots}; line += ${threads}u) {
    let slot = ${claimed ? "atomicLoad(&owners[line]) - 1u" : "line"};
    if (slot >= ${slots}) { continue; }
    let start = line * ${line}u;
    let first = slot * ${words}u;
    var total: vec2u;
    ${fields.map((field) => merge(shape, field)).join("\n    ")}
  }`;
  return { declarations, body, epilogue };
}
