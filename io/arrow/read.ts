import { DataType, type Field, FixedSizeBinary, RecordBatchReader } from "apache-arrow";
import { nameOfField } from "../../columns/arrow/arrow_types.ts";
import { ColumnReader, tableOfReaders } from "../../columns/arrow/from_arrow.ts";
import type { Table } from "../../columns/column_data.ts";
import { indexColumn, type RangeIndex, rangeIndexOf } from "../pandas.ts";
import { type Selection, selectNames } from "../selection.ts";
import { damagedFile } from "../signature.ts";
import { labelOf, readBytes, type Source } from "../source.ts";
import { checkFraming } from "./check_framing.ts";
import { withCodecs } from "./codecs.ts";
import type { FieldName } from "./metadata.ts";
import { disguise, retype, withNewerLayouts } from "./newer_layouts.ts";

/** Reads Arrow IPC, as a file or a stream. */
export async function readArrowTable(
  source: Source,
  selection: Selection,
  warn: (message: string) => void,
): Promise<Table> {
  const label = labelOf(source);
  // Columns may share these bytes, so they must not be the caller's.
  const bytes = source instanceof Uint8Array ? new Uint8Array(source) : await readBytes(source);
  const framing = checkFraming(bytes, label), hasNewer = disguise(bytes, framing.fields);
  const guarded = <T>(step: () => T): T => {
    try {
      return withCodecs(hasNewer ? () => withNewerLayouts(step) : step);
    } catch (error) {
      throw damagedFile(label, "Arrow", error);
    }
  };

  const stream = guarded(() => RecordBatchReader.from(bytes).open());
  const fields: readonly Field[] = guarded(() => stream.schema.fields);
  guarded(() => restoreNames(fields, framing.fields));
  guarded(() => retype(fields, framing.fields));
  const indexOf = new Map(fields.map((field, i) => [nameOfField(field), i]));
  const stored = fields.map(nameOfField), index = rangeIndexOf(stream.schema.metadata, stored);
  const namesWith = (index: RangeIndex | undefined): readonly string[] =>
    selectNames(index ? [...stored, index.name] : stored, selection, label);
  const picked = namesWith(index).flatMap((name) => indexOf.get(name) ?? []);
  const origin = { ...selection, label };
  // A type that Lacuna lacks is named before any batch can fail on it.
  for (const i of picked) new ColumnReader(fields[i], origin);
  // apache-arrow fails on a batch with Polars' 128-bit integers, even if they are not wanted.
  for (const field of fields) {
    if (!DataType.isInt(field.type) || field.type.bitWidth <= 64) continue;
    Object.assign(field, { type: new FixedSizeBinary(field.type.bitWidth / 8) });
  }
  const batches = guarded(() => [...stream]);
  const rowCount = batches.reduce((sum, { numRows }) => sum + numRows, 0);
  const readers = picked.map((i) => {
    const chunks = batches.map(({ data }) => data.children[i]);
    const reader = new ColumnReader(fields[i], origin, chunks);
    chunks.forEach((chunk, at) => batches[at].numRows > 0 && reader.add(chunk));
    return reader;
  });
  const { columns } = tableOfReaders(readers, rowCount);
  const named = namesWith(index?.length === rowCount ? index : undefined).map((name) =>
    [name, columns.get(name) ?? indexColumn(index!, 0, rowCount, origin)] as const
  );
  if (framing.unended) {
    warn(
      `Read ${rowCount} rows of ${label}, but the Arrow stream has no end marker. If its writer ` +
        "was stopped or is still running, later rows are missing",
    );
  }
  return { rowCount, columns: new Map(named) };
}

function restoreNames(fields: readonly Field[], names: readonly FieldName[]): void {
  fields.forEach((field, i) => {
    Object.assign(field, { name: names[i].name });
    restoreNames(field.type.children ?? [], names[i].children);
  });
}
