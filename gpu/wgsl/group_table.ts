/**
 * Renders the two places in which rows meet their groups. The table in device memory has a slot for
 * every group. Each workgroup has lines in its own memory, in several copies so that threads seldom
 * collide, and merges them into the table at the end. If the slots outnumber the lines, a line belongs
 * to the first slot that claims it: a frequent key is sure to get one, so skew does not queue threads
 * at one address.
 */

/** Consecutive words of a slot, and how two of them combine. Added words carry into the next. */
export interface Field {
  readonly at: number;
  readonly words: number;
  readonly merge: "add" | "max" | "or";
}

/** A row's slot, in one of the two memories. */
export interface Place {
  readonly cell: (word: number) => string;
  /** Calls `add_digit` on the sum that starts at `word`, with its other arguments. */
  readonly addDigit: (word: number, rest: string) => string;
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
}

/** An odd line length spreads lines over the banks of workgroup memory. */
export function lineWords(words: number): number {
  return words | 1;
}

/**
 * `state` holds the limb to add to, the carry or borrow, and a record of what was found: 1 for a limb
 * in use, 2 for one at 0.
 */
function addDigit(name: string, array: string, stride: number): string {
  return /* wgsl */ `
fn ${name}(first: u32, limbs: u32, negative: bool, digit: u32, state: vec3u) -> vec3u {
  let x = digit + state.y;
  var next = vec3u(state.x + 1u, u32(x < digit), state.z);
  if ((x != 0u) & (state.x < limbs)) {
    let old = atomicAdd(&${array}[first + ${stride}u * state.x], select(x, 0u - x, negative));
    next.y = u32(select(old > ~x, old < x, negative));
    next.z |= select(1u, 2u, old == 0u);
  }
  return next;
}`;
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

/** The WGSL that applies `change` to slot number `slot`. */
export function renderGroupTable(
  shape: GroupTable,
  slot: string,
  change: (place: Place) => string,
): { declarations: string; body: string; epilogue: string } {
  const { table, slots, words, fields, threads, copies, nearWords, claimed } = shape;
  const line = lineWords(words) * copies;
  const at = (name: string, array: string, first: string, stride: number): string =>
    `let first_word = ${first};\n    ` + change({
      cell: (word) => `${array}[first_word + ${word * stride}u]`,
      addDigit: (word, rest) => `${name}(first_word + ${word * stride}u, ${rest})`,
    });
  const near = (index: string): string =>
    at("add_digit_near", "near", `${index} * ${line}u + (lane & ${copies - 1}u)`, copies);

  let declarations = `var<workgroup> near: array<atomic<u32>, ${nearWords}>;` +
    addDigit("add_digit_near", "near", copies);
  let body = `{\n    ${near(slot)}\n  }`;
  if (claimed !== undefined) {
    declarations += `\nvar<workgroup> owners: array<atomic<u32>, ${claimed}>;` +
      addDigit("add_digit_far", table, 1);
    body = `let line = ((${slot} * 0x9e3779b1u) >> 16u) & ${claimed - 1}u;
  var owner = atomicLoad(&owners[line]);
  if (owner == 0u && atomicCompareExchangeWeak(&owners[line], 0u, ${slot} + 1u).exchanged) {
    owner = ${slot} + 1u;
  }
  if (owner == ${slot} + 1u) {
    ${near("line")}
  } else {
    ${at("add_digit_far", table, `${slot} * ${words}u`, 1)}
  }`;
  }
  const epilogue = `workgroupBarrier();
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
