/**
 * Renders the two places in which rows meet their groups. The table in device memory has a slot for
 * every group. Each workgroup has lines in its own memory, in several copies so that threads seldom
 * collide, and merges them into the table at the end. If the slots outnumber the lines, a line belongs
 * to the first slot that claims it: a frequent key is sure to get one, so skew does not queue threads
 * at one address.
 */

import { addDigitsFunction, inMemory, inRegisters, type Place } from "./places.ts";

/** Consecutive words of a slot, and how two of them combine. Added words carry into the next. */
export interface Field {
  readonly at: number;
  readonly words: number;
  readonly merge: "add" | "max" | "or";
}

export interface GroupTable {
  /** The name of the table's binding. */
  readonly table: string;
  /** The first slot that this pass fills, which is 0 if lines are claimed, and their number. */
  readonly base: string;
  readonly slots: string;
  readonly words: number;
  readonly fields: readonly Field[];
  /** The index of the first parameter that holds a {@link fieldWord}. */
  readonly fieldsAt: number;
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

const MERGES = { add: 0, max: 1, or: 2 } as const;

/** A field as a parameter, so that one loop merges them all. */
export function fieldWord({ at, words, merge }: Field): number {
  return at << 16 | words << 2 | MERGES[merge];
}

/** Merges the copies of each field of each line into the table. */
function merging(shape: GroupTable): string {
  const { table, base, slots, words, fields, fieldsAt, threads, copies, claimed } = shape;
  const lines = claimed ? `${claimed}u` : slots;
  const merges = [...new Set(fields.map(({ merge }) => merge))];
  const each = (code: Record<Field["merge"], string>): string =>
    merges.map((merge) => `if ((field & 3u) == ${MERGES[merge]}u) { ${code[merge]} }`).join(" ");
  const cell = `&${table}[(${base} + slot) * ${words}u + word]`;
  const take = each({
    add: "total = u64_add(total, vec2u(own, 0u));",
    max: "total.x = max(total.x, own);",
    or: "total.x |= own;",
  });
  const give = each({
    add: `total.y += u32(atomicAdd(${cell}, total.x) > ~total.x);`,
    max: `atomicMax(${cell}, total.x);`,
    or: `atomicOr(${cell}, total.x);`,
  });
  // Each line starts at another copy, to keep threads on different banks.
  return `
  workgroupBarrier();
  for (var item = lane; item < ${fields.length}u * ${lines}; item += ${threads}u) {
    let line = item / ${fields.length}u;
    let slot = ${claimed ? "atomicLoad(&owners[line]) - 1u" : "line"};
    if (slot >= ${slots}) { continue; }
    let at = ${fieldsAt}u + item % ${fields.length}u;
    let field = params[at >> 2u][at & 3u];
    var total = vec2u();
    for (var word = field >> 16u; word < (field >> 16u) + ((field & 0xffffu) >> 2u); word++) {
      total = vec2u(total.y, 0u);
      let start = (line * ${lineWords(words)}u + word) * ${copies}u;
      for (var copy = 0u; copy < ${copies}u; copy++) {
        let own = atomicLoad(&near[start + ((copy + item) & ${copies - 1}u)]);
        ${take}
      }
      if (total.x != 0u) { ${give} }
    }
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
  const { table, words, fields, copies, nearWords, claimed, registers } = shape;
  const line = lineWords(words) * copies, near = inMemory("near", copies);
  const atLine = (index: string): string =>
    `let first_word = ${index} * ${line}u + (lane & ${copies - 1}u);\n    `;

  let declarations = `var<workgroup> near: array<atomic<u32>, ${nearWords}>;` +
    addDigitsFunction("near", copies);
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
      addDigitsFunction(table, 1);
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
  return { declarations, body, epilogue: epilogue + merging(shape) };
}
