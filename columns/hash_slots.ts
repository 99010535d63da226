/**
 * An open-addressed table moved into one of `length`, a power of two. A slot is a hash and a value,
 * which is 0 if the slot is empty. A search starts at `hash << 1`, wrapped, and goes up.
 */
export function rehashed(old: Int32Array, length: number): Int32Array {
  const table = new Int32Array(length).fill(0), mask = table.length - 2;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue;
    let at = old[from] << 1 & mask;
    while (table[at + 1] !== 0) at = at + 2 & mask;
    table[at] = old[from];
    table[at + 1] = old[from + 1];
  }
  return table;
}
