import type { Data, DataType as ArrowType, Field, Union } from "apache-arrow";
import { type Bitmap, isPresent, packBitmap, unpackBitmap } from "../bitmap.ts";
import type { ColumnData, ListData } from "../column_data.ts";
import { offsetsOfSizes, presentRows, takeLists } from "../lists.ts";
import { takeColumn } from "../take.ts";
import type { ListType, StructType, UnionType } from "../types.ts";
import { ID } from "./arrow_types.ts";
import { offsetsOf } from "./decode_text.ts";
import { childRows, damage, type Decoder, decodeWithin, Refusal } from "./decoder.ts";

/** A field or member, and which of the Arrow type's children holds it. */
export interface Part {
  readonly child: number;
  readonly decoder: Decoder;
}

function decodeFields(parts: readonly Part[], data: Data, validity: Bitmap | null): ColumnData[] {
  return parts.map(({ child, decoder }) =>
    decodeWithin(decoder, childRows(data.children[child], 0, data.length), validity)
  );
}

export function structDecoder(type: StructType, parts: readonly Part[]): Decoder {
  return {
    type,
    decode(data, validity) {
      const fields = decodeFields(parts, data, validity);
      return { kind: "struct", type, length: data.length, validity, fields };
    },
  };
}

/** Reads a dense or sparse union. A row is missing where its member is, or is of no part. */
export function unionDecoder(type: UnionType, parts: readonly Part[], arrowType: Union): Decoder {
  const NO_PART = -1, UNKNOWN = -2;
  const tagOfId = new Int8Array(256).fill(UNKNOWN);
  arrowType.children.forEach((_, child) => {
    tagOfId[arrowType.typeIds[child] ?? child] = parts.findIndex((part) => part.child === child);
  });
  return {
    type,
    decode(data, validity) {
      const { length } = data, dense = arrowType.mode === 1;
      const ids = data.typeIds as Int8Array, stored = data.valueOffsets as Int32Array;
      const tags = new Int8Array(length), offsets = new Int32Array(length);
      const present = unpackBitmap(validity, length);
      // A slice keeps whole children, of which only the rows in use are decoded.
      const from = parts.map(() => Infinity), to = parts.map(() => 0);
      for (let row = 0; row < length; row++) {
        if (present[row] === 0) continue;
        const tag = row < ids.length ? tagOfId[ids[row] & 0xff] : UNKNOWN;
        const offset = dense ? stored[row] : row;
        if (tag === UNKNOWN || offset === undefined) throw damage("a union's tag is unknown");
        present[row] = +(tag !== NO_PART);
        if (tag === NO_PART) continue;
        tags[row] = tag;
        offsets[row] = offset;
        from[tag] = Math.min(from[tag], offset);
        to[tag] = Math.max(to[tag], offset + 1);
      }

      const children = parts.map(({ child }, tag) => {
        from[tag] = Math.min(from[tag], to[tag]);
        return childRows(data.children[child], from[tag], to[tag] - from[tag]);
      });
      const used = children.map((child) => new Uint8Array(child.length));
      for (let row = 0; row < length; row++) {
        if (present[row]) used[tags[row]][offsets[row] -= from[tags[row]]] = 1;
      }
      const members = parts.map(({ decoder }, tag) =>
        decodeWithin(decoder, children[tag], packBitmap(used[tag]))
      );
      for (let row = 0; row < length; row++) {
        if (present[row]) present[row] = +isPresent(members[tags[row]].validity, offsets[row]);
      }
      return { kind: "union", type, length, validity: packBitmap(present), tags, offsets, members };
    },
  };
}

/** Reads a union that is stored as a struct of its members, of which a row has at most one. */
export function memberStructDecoder(type: UnionType, parts: readonly Part[]): Decoder {
  return {
    type,
    decode(data, validity) {
      const { length } = data, members = decodeFields(parts, data, validity);
      const tags = new Int8Array(length), present = new Uint8Array(length);
      members.forEach((member, tag) => {
        for (let row = 0; row < length; row++) {
          if (!isPresent(member.validity, row)) continue;
          if (present[row]) throw new Refusal(RangeError, "a row has two members of its union");
          present[row] = 1;
          tags[row] = tag;
        }
      });
      const offsets = new Int32Array(length).map((_, row) => row);
      return { kind: "union", type, length, validity: packBitmap(present), tags, offsets, members };
    },
  };
}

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
