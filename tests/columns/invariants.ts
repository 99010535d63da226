import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { isPresent } from "../../columns/bitmap.ts";
import { ARRAY_OF, type ColumnData, type Table } from "../../columns/column_data.ts";
import { listStart } from "../../columns/lists.ts";
import { entryAt } from "../../columns/text/encodings.ts";
import { textAt, textCount } from "../../columns/text/texts.ts";
import { valuesOf } from "../../columns/to_values.ts";
import { type DataType, partsOf, sameType } from "../../columns/types.ts";
import type { Sample } from "../support/arbitrary_columns.ts";

/** Checks all that `column_data.ts` promises of a column. */
export function assertSound(data: ColumnData): void {
  const rows = Array.from({ length: data.length }, (_, row) => row);
  const present = rows.filter((row) => isPresent(data.validity, row));
  const missing = rows.filter((row) => !isPresent(data.validity, row));
  const assertPart = (part: ColumnData, type: DataType) => {
    ok(sameType(part.type, type));
    assertSound(part);
  };
  if (data.validity) ok(data.validity.bytes.length * 8 >= data.validity.offset + data.length);
  switch (data.kind) {
    case "fixed":
      ok(data.values instanceof ARRAY_OF[data.type]);
      return equal(data.values.length, data.length);
    case "text": {
      const all = Array.from({ length: textCount(data.texts) }, (_, i) => textAt(data.texts, i));
      if (data.texts.distinct) equal(new Set(all).size, all.length);
      ok(present.every((row) => all[entryAt(data, row)] !== undefined));
      return equal((data.codes ?? all).length, data.length);
    }
    case "struct":
      return partsOf(data.type).forEach(([, type], i) => {
        assertPart(data.fields[i], type);
        equal(data.fields[i].length, data.length);
        ok(missing.every((row) => !isPresent(data.fields[i].validity, row)));
      });
    case "union":
      deepStrictEqual([data.tags.length, data.offsets.length], [data.length, data.length]);
      for (const row of present) {
        const member = data.members[data.tags[row]];
        ok(data.offsets[row] < member.length && isPresent(member.validity, data.offsets[row]));
      }
      return partsOf(data.type).forEach(([, type], i) => assertPart(data.members[i], type));
    case "list":
      equal(data.offsets?.length, data.type.size ? undefined : data.length + 1);
      equal(data.elements.length, listStart(data, data.length));
      for (const row of missing) {
        for (let i = listStart(data, row); i < listStart(data, row + 1); i++) {
          ok(data.type.size && !isPresent(data.elements.validity, i));
        }
      }
      return assertPart(data.elements, data.type.list);
  }
}

export function assertColumn(data: ColumnData, type: DataType, values: unknown[]): void {
  deepStrictEqual(data.type, type);
  assertSound(data);
  deepStrictEqual(valuesOf(data), values);
}

export function assertTable(table: Table, samples: readonly Sample[]): void {
  equal(table.rowCount, samples[0].values.length);
  deepStrictEqual([...table.columns.keys()], samples.map((_, i) => `c${i}`));
  samples.forEach(({ type, values }, i) => assertColumn(table.columns.get(`c${i}`)!, type, values));
}
