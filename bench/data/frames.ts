import * as arrow from "apache-arrow";
import { type DataFrame, fromArrow } from "../../mod.ts";
import { bytesOf, type ColumnSpec, type Generated, type TableSpecs } from "./generate.ts";
import { generateTables } from "./generate_tables.ts";

/** The tables as Lacuna frames, by way of Arrow, which hands over bitmaps and dictionaries whole. */
export function generateFrames(specs: TableSpecs): Promise<Record<string, DataFrame>> {
  return generateTables(
    specs,
    (spec, generated) => arrow.makeVector(dataOf(spec, generated)),
    (columns) => fromArrow(new arrow.Table(Object.fromEntries(columns))),
  );
}

function dataOf(spec: ColumnSpec, { values, validity }: Generated): arrow.Data {
  const parts = { data: values, ...spec.missing ? { nullBitmap: validity } : {} };
  switch (spec.type) {
    case "i32":
      return arrow.makeData({ type: new arrow.Int32(), ...parts });
    case "f64":
      return arrow.makeData({ type: new arrow.Float64(), ...parts });
    case "text": {
      const codes = new Int32Array(spec.count).map((_, i) => spec.first + i);
      const dictionary = arrow.makeVector(
        arrow.makeData({ type: new arrow.Utf8(), ...bytesOf(codes, spec.digits!) }),
      );
      const type = new arrow.Dictionary(dictionary.type, new arrow.Int32());
      return arrow.makeData({ type, dictionary, ...parts });
    }
    case "plain": {
      const bytes = bytesOf(values as Int32Array, spec.digits!);
      return arrow.makeData({ type: new arrow.Utf8(), ...parts, ...bytes });
    }
    case "union":
      return unionOf(values as Int32Array);
  }
}

/** A dense union. Arrow keeps a missing row in a member: here, the first. */
function unionOf(codes: Int32Array): arrow.Data {
  const { length } = codes, counts = new Int32Array(4);
  const typeIds = new Int8Array(length), valueOffsets = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    typeIds[row] = Math.max(codes[row], 0) & 3;
    valueOffsets[row] = counts[typeIds[row]]++;
  }
  const small = new Int32Array(counts[0]), big = new BigInt64Array(counts[1]);
  const single = new Float32Array(counts[2]), double = new Float64Array(counts[3]);
  const bigWords = new Int32Array(big.buffer);
  const nullBitmap = new Uint8Array(Math.ceil(counts[0] / 8)).fill(255);
  for (let row = 0; row < length; row++) {
    const at = valueOffsets[row], value = codes[row] >> 2, member = typeIds[row];
    if (value < 0) nullBitmap[at >>> 3] ^= 1 << (at & 7);
    else if (member === 0) small[at] = value;
    else if (member === 1) bigWords[2 * at] = value;
    else if (member === 2) single[at] = value / 4;
    else double[at] = value / 1000;
  }
  const children = [
    arrow.makeData({ type: new arrow.Int32(), data: small, nullBitmap }),
    arrow.makeData({ type: new arrow.Int64(), data: big }),
    arrow.makeData({ type: new arrow.Float32(), data: single }),
    arrow.makeData({ type: new arrow.Float64(), data: double }),
  ];
  const fields = children.map((child, i) => new arrow.Field("abcd"[i], child.type, true));
  const type = new arrow.DenseUnion([0, 1, 2, 3], fields);
  return arrow.makeData({ type, length, typeIds, valueOffsets, children });
}
