import type { Data, DataType as ArrowType, Field } from "apache-arrow";
import { type Bitmap, isPresent, packBitmap } from "../bitmap.ts";
import type { ColumnData, ListData } from "../column_data.ts";
import { offsetsOfSizes, presentRows, takeLists } from "../lists.ts";
import { takeColumn } from "../take.ts";
import type { ListType } from "../types.ts";
import { ID } from "./arrow_types.ts";
import { offsetsOf } from "./decode_text.ts";
import { childRows, damage, type Decoder, decodeWithin, Refusal } from "./decoder.ts";

/** The type of a list's elements. Writers name the two fields of a map's in many ways. */
export function itemTypeOf(list: ArrowType): ArrowType {
  const item = list.children[0].type;
  if (list.typeId as number !== ID.map || item.children?.length !== 2) return item;
  const children = item.children.map((field: Field, i: number) =>
    Object.create(field, { name: { value: i === 0 ? "key" : "value" } })
  );
  return Object.create(item, { children: { value: children } });
}

/** Where each row's elements start in the child, and how many it has there. */
function storedOffsets(data: Data): { first: number; offsets: Int32Array } {
  if (data.typeId === ID.fixedList) {
    return { first: 0, offsets: offsetsOfSizes(data.length, () => data.stride) };
  }
  const stored = offsetsOf(data);
  const offsets = offsetsOfSizes(data.length, (row) => {
    // apache-arrow may store no offsets for missing rows at the end.
    const size = row + 1 < stored.length ? stored[row + 1] - stored[row] : 0;
    if (size < 0) throw damage("an offset is out of range");
    return size;
  });
  return { first: offsets[data.length] === 0 ? 0 : stored[0], offsets };
}

/** Arrow lets a missing list span elements, which may hold anything. They are left out. */
function variableLists(
  inner: Decoder,
  data: Data,
  validity: Bitmap | null,
): Required<Pick<ListData, "offsets" | "elements">> {
  const { length } = data, { first, offsets } = storedOffsets(data);
  const child = childRows(data.children[0], first, offsets[length]);
  let used: Uint8Array | undefined;
  for (let row = 0; validity !== null && row < length; row++) {
    if (isPresent(validity, row) || offsets[row] === offsets[row + 1]) continue;
    (used ??= new Uint8Array(child.length).fill(1)).fill(0, offsets[row], offsets[row + 1]);
  }
  const elements = decodeWithin(inner, child, used ? packBitmap(used) : null);
  if (used === undefined) return { offsets, elements };
  const kept = takeLists(offsets, presentRows({ length, validity }));
  return { offsets: kept.offsets, elements: takeColumn(elements, kept.elements) };
}

function fixedElements(
  inner: Decoder,
  data: Data,
  validity: Bitmap | null,
  size: number,
): ColumnData {
  const { length } = data;
  if (data.typeId === ID.fixedList) {
    const present = new Uint8Array(validity === null ? 0 : length * size)
      .map((_, i) => +isPresent(validity, Math.floor(i / size)));
    return decodeWithin(inner, childRows(data.children[0], 0, length * size), packBitmap(present));
  }
  const { offsets, elements } = variableLists(inner, data, validity);
  for (let row = 0; row < length; row++) {
    const found = offsets[row + 1] - offsets[row];
    if (found === size || !isPresent(validity, row)) continue;
    throw new Refusal(RangeError, `it holds a list of ${found}, and the type has lists of ${size}`);
  }
  if (validity === null) return elements;
  const rows = new Int32Array(length * size).map((_, i) => {
    const row = Math.floor(i / size);
    return isPresent(validity, row) ? offsets[row] + i % size : -1;
  });
  return takeColumn(elements, rows);
}

/** Reads any of Arrow's lists, or a map. If `type` has a size, every list must have it. */
export function listDecoder(type: ListType, inner: Decoder): Decoder {
  return {
    type,
    decode(data, validity) {
      const parts = type.size === undefined
        ? variableLists(inner, data, validity)
        : { elements: fixedElements(inner, data, validity, type.size) };
      return { kind: "list", type, length: data.length, validity, ...parts };
    },
  };
}
