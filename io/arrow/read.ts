import { type Field, type RecordBatch, RecordBatchReader } from "apache-arrow";
import { nameOfField } from "../../columns/arrow/arrow_types.ts";
import { ColumnReader, tableOfReaders } from "../../columns/arrow/from_arrow.ts";
import type { Table } from "../../columns/column_data.ts";
import { type Selection, selectNames } from "../selection.ts";
import { damagedFile, markAt, truncatedFile, wrongFormat } from "../signature.ts";
import { labelOf, readBytes, type Source } from "../source.ts";
import { withCodecs } from "./codecs.ts";

const FILE_MARK = "ARROW1", MESSAGE_MARK = "\xff\xff\xff\xff", END_MARK = `${MESSAGE_MARK}\0\0\0\0`;

/** Reads Arrow IPC, as a file or a stream. */
export async function readArrowTable(source: Source, selection: Selection): Promise<Table> {
  const label = labelOf(source);
  // Columns may share these bytes, so they must not be the caller's.
  const bytes = source instanceof Uint8Array ? new Uint8Array(source) : await readBytes(source);
  checkEnds(bytes, label);
  const guarded = <T>(step: () => T): T => {
    try {
      return withCodecs(step);
    } catch (error) {
      throw damagedFile(label, "Arrow", error);
    }
  };

  const stream = guarded(() => RecordBatchReader.from(bytes).open({ autoDestroy: false }));
  const fields: readonly Field[] = guarded(() => stream.schema.fields);
  const indexOf = new Map(fields.map((field, i) => [nameOfField(field), i]));
  const picked = selectNames(fields.map(nameOfField), selection, label)
    .map((name) => indexOf.get(name)!);
  const readers = picked.map((i) => new ColumnReader(fields[i], { label, types: selection.types }));
  let rowCount = 0;
  for (let batch: RecordBatch | null; (batch = guarded(() => stream.next().value));) {
    const { numRows, data } = batch;
    if (numRows > 0) readers.forEach((reader, i) => reader.add(data.children[picked[i]]));
    rowCount += numRows;
  }
  if (stream.isStream() && guarded(() => stream.reset().open().schema)) {
    throw new SyntaxError(`Cannot read ${label} as Arrow: it holds several streams end to end`);
  }
  return tableOfReaders(readers, rowCount);
}

/** apache-arrow takes a stream that is cut between two batches for a whole one. */
function checkEnds(bytes: Uint8Array, label: string): void {
  const isFile = markAt(bytes, 0, FILE_MARK.length) === FILE_MARK;
  if (!isFile && markAt(bytes, 0, 4) !== MESSAGE_MARK) throw wrongFormat(label, "Arrow", bytes);
  const end = isFile ? FILE_MARK : END_MARK;
  if (bytes.length <= 16 || markAt(bytes, bytes.length - end.length, end.length) !== end) {
    throw truncatedFile(label, "Arrow");
  }
}
