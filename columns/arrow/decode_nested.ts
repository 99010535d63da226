import type { Data, Union } from "apache-arrow";
import { type Bitmap, isPresent, packBitmap, unpackBitmap } from "../bitmap.ts";
import type { ColumnData } from "../column_data.ts";
import type { StructType, UnionType } from "../types.ts";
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
