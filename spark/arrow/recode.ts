import { ARRAY_OF, type FixedData, wordsOf } from "../../columns/column_data.ts";
import type { FixedType } from "../../columns/types.ts";

/** The same values, to or from the type that stores them on Spark. */
export function recode(column: FixedData, type: FixedType): FixedData {
  if (ARRAY_OF[type] === ARRAY_OF[column.type]) return { ...column, type };
  const values = new ARRAY_OF[type](column.length), { length } = column;
  if (type === "u64" || column.type === "u64") {
    // The bias is the top bit.
    const words = wordsOf(values);
    words.set(wordsOf(column.values));
    for (let row = 0; row < length; row++) words[2 * row + 1] ^= 1 << 31;
  } else if (column.type === "u32") {
    const words = wordsOf(values), from = wordsOf(column.values);
    for (let row = 0; row < length; row++) words[2 * row] = from[row];
  } else if (type === "u32") {
    const words = wordsOf(column.values);
    for (let row = 0; row < length; row++) values[row] = words[2 * row];
  } else {
    (values as Int32Array).set(column.values as Int32Array);
  }
  return { ...column, type, values };
}
