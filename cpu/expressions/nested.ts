import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, ListData, StructData, UnionData } from "../../columns/column_data.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { textsOf } from "../../columns/text/texts.ts";
import { partsOf, type StructType, type UnionType } from "../../columns/types.ts";
import type { CallExpr } from "../../plan/expr.ts";
import type { NestedOp } from "../../plan/operators.ts";
import { allRows } from "../rows.ts";

type Nested = (args: readonly ColumnData[], call: CallExpr, length: number) => ColumnData;

/** The operators that take values apart or put them together. */
export const NESTED: Record<NestedOp, Nested> = {
  tag([union]) {
    const { type, validity, tags } = union as UnionData;
    return textColumn(textsOf(Object.keys(type.union), true), new Int32Array(tags), validity);
  },
  is([union], { options: { index } }) {
    const { length, validity, tags } = union as UnionData, values = new Uint8Array(length);
    for (let row = 0; row < length; row++) values[row] = +(tags[row] === index);
    return { kind: "fixed", type: "bool", length, validity, values };
  },
  as([union], { options: { index } }) {
    const { length, validity, tags, offsets, members } = union as UnionData;
    const rows = new Int32Array(length);
    for (let row = 0; row < length; row++) {
      rows[row] = tags[row] === index && isPresent(validity, row) ? offsets[row] : -1;
    }
    return takeColumn(members[index!], rows);
  },
  field: ([struct], { options }) => (struct as StructData).fields[options.index!],
  get([list], { options: { index } }) {
    const { type: { size }, length, elements } = list as ListData, rows = new Int32Array(length);
    for (let row = 0; row < length; row++) rows[row] = row * size! + index!;
    return takeColumn(elements, rows);
  },
  struct: (fields, { type }, length) => (
    { kind: "struct", type: type as StructType, length, validity: null, fields }
  ),
  tagged([member], { type, options: { index } }, length) {
    return {
      kind: "union",
      type: type as UnionType,
      length,
      validity: member.validity,
      tags: new Int8Array(length).fill(index!),
      offsets: allRows(length),
      members: partsOf(type as UnionType)
        .map(([, part], i) => i === index ? member : missingColumn(part, 0)),
    };
  },
};
