import { hot } from "../../columns/hot.ts";

// Each writes the positions that pass to `kept`, and says how many.
// Writing before testing leaves no branch to mispredict.

export const selectTrue = hot((values: Float64Array, kept: Int32Array): number => {
  let count = 0;
  for (let row = 0; row < values.length; row++) {
    kept[count] = row;
    count += values[row] & 1;
  }
  return count;
});

export const selectWords = hot(
  (values: Int32Array, least: number, span: number, kept: Int32Array): number => {
    let count = 0;
    for (let row = 0; row < values.length; row++) {
      kept[count] = row;
      count += +(values[row] - least >>> 0 <= span >>> 0);
    }
    return count;
  },
);

export const selectLess = hot(
  (a: Int32Array, b: Int32Array, negated: number, kept: Int32Array): number => {
    let count = 0;
    for (let row = 0; row < a.length; row++) {
      kept[count] = row;
      count += +(a[row] < b[row]) ^ negated;
    }
    return count;
  },
);

export const selectBetween = hot((
  values: Float64Array,
  least: number,
  greatest: number,
  kept: Int32Array,
): number => {
  let count = 0;
  for (let row = 0; row < values.length; row++) {
    kept[count] = row;
    count += +(values[row] >= least) & +(values[row] <= greatest);
  }
  return count;
});

export const selectAtLeast = hot(
  (values: Float64Array, least: number, kept: Int32Array): number => {
    let count = 0;
    for (let row = 0; row < values.length; row++) {
      kept[count] = row;
      count += 1 - +(values[row] < least);
    }
    return count;
  },
);
