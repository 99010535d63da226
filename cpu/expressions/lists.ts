import { isPresent, packBitmap } from "../../columns/bitmap.ts";
import type { FixedData, ListData, TextData } from "../../columns/column_data.ts";
import { listStart, offsetsOfSizes, ownersOf } from "../../columns/lists.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { selectColumn } from "../../columns/take.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { copyBytes } from "../../columns/text/utf8.ts";
import type { ListType } from "../../columns/types.ts";
import { type CallExpr, ELEMENT_NAMES } from "../../plan/expr.ts";
import type { ListOp } from "../../plan/operators.ts";
import { bothPresent, makeNumbers, type Numbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import { joining } from "../text/kernels.ts";
import { builderFor, spansOf } from "../text/spans.ts";
import { columnOf, gatherVector, presentIn, type Vector, vectorOf } from "./vector.ts";

/** Computes `options.each` over `length` elements, given its columns by name. */
type Each = (length: number, read: (name: string) => Vector) => Vector;

type ListCall = (lists: ListData, rest: readonly Vector[], call: CallExpr, each: Each) => Vector;

/** Lists of either kind as variable ones, with the elements for which `keeps` holds. */
function keeping(lists: ListData, keeps: (element: number) => boolean): ListData {
  const kept = new Int32Array(lists.elements.length);
  let count = 0;
  const offsets = offsetsOfSizes(lists.length, (row) => {
    const before = count, end = isPresent(lists.validity, row) ? listStart(lists, row + 1) : 0;
    for (let at = listStart(lists, row); at < end; at++) if (keeps(at)) kept[count++] = at;
    return count - before;
  });
  const elements = selectColumn(lists.elements, kept.subarray(0, count), false);
  return { ...lists, type: { list: lists.type.list }, offsets, elements };
}

function numbers(
  type: "i32" | "bool",
  lists: ListData,
  of: (from: number, to: number) => number,
): Numbers {
  const out = scratch(Float64Array, lists.length);
  for (let row = 0; row < out.length; row++) {
    out[row] = of(listStart(lists, row), listStart(lists, row + 1));
  }
  return makeNumbers(type, out, presentIn(lists));
}

const joinText = joining(([given, separator]) => {
  const lists = given as ListData, present = bothPresent(presentIn(lists), presentIn(separator));
  const parts = spansOf(lists.elements as TextData), by = spansOf(separator as TextData);
  const out = builderFor(parts, by);
  for (let row = 0; row < lists.length; row++) {
    const first = listStart(lists, row), end = present?.[row] === 0 ? 0 : listStart(lists, row + 1);
    let at = out.end;
    for (let i = first; i < end; i++) {
      const gap = i === first ? 0 : by.ends[row] - by.starts[row];
      const size = parts.ends[i] - parts.starts[i];
      out.reserve(at - out.end + gap + size);
      copyBytes(by.view, by.starts[row], gap, out.view, at);
      copyBytes(parts.view, parts.starts[i], size, out.view, at + gap);
      at += gap + size;
    }
    out.close(at);
  }
  return textColumn(out.snapshot(), null, present && packBitmap(present));
});

/** The operators that take a list first. Those that take text are among its kernels. */
export const LIST_CALLS: Record<Exclude<ListOp, "split" | "extractAll">, ListCall> = {
  listLength: (lists) => numbers("i32", lists, (from, to) => to - from),
  anyElement(lists) {
    const { values, validity } = lists.elements as FixedData;
    return numbers("bool", lists, (from, to) => {
      while (from < to && !(values[from] && isPresent(validity, from))) from++;
      return +(from < to);
    });
  },
  elementAt(lists, [indices]) {
    const { values } = indices as Numbers, given = presentIn(indices);
    const rows = new Int32Array(lists.length).map((_, row) => {
      const from = listStart(lists, row), to = listStart(lists, row + 1);
      const at = values[row] + (values[row] < 0 ? to : from);
      return given?.[row] !== 0 && at >= from && at < to ? at : -1;
    });
    return vectorOf(selectColumn(lists.elements, rows));
  },
  dropMissing(lists) {
    const { validity } = lists.elements;
    return validity === null && lists.offsets
      ? lists
      : keeping(lists, (at) => isPresent(validity, at));
  },
  eachElement(given, others, call, each) {
    const type = call.type as ListType;
    const lists = given.offsets || type.size !== undefined ? given : keeping(given, () => true);
    const { length } = lists.elements, list = others.length > 0 ? ownersOf(lists.offsets!) : null;
    const operands = [
      vectorOf(lists.elements),
      ...others.map((other) => gatherVector(other, { from: 0, length, list })),
    ];
    const elements = length === 0
      ? missingColumn(type.list, 0)
      : columnOf(each(length, (name) => operands[ELEMENT_NAMES.indexOf(name)]));
    return { ...lists, type, elements };
  },
  joinText: (lists, rest, call) => joinText([lists, ...rest], call)!,
};
