import {
  AsyncByteQueue,
  Message,
  RecordBatchFileWriter,
  RecordBatchStreamWriter,
  type Schema,
} from "apache-arrow";
import { arrowOfTable } from "../../columns/arrow/to_arrow.ts";
import type { Table } from "../../columns/column_data.ts";
import { regroup } from "../regroup.ts";

const BATCH_ROWS = 2 ** 18;

/** Holds what a writer wrote until it is taken. */
class Outbox extends AsyncByteQueue {
  readonly chunks: Uint8Array[] = [];

  override write(chunk: Uint8Array): void {
    this.chunks.push(chunk);
  }
}

/** The format has a whole stream inside a file, but apache-arrow leaves out its first message. */
class FileWriter extends RecordBatchFileWriter {
  protected override _writeSchema(schema: Schema): this {
    super._writeSchema(schema);
    return this._writeMessage(Message.from(schema));
  }
}

/** The bytes of Arrow IPC. Text is plain UTF-8, since a file cannot replace a dictionary. */
export async function* arrowChunks(
  batches: Iterable<Table> | AsyncIterable<Table>,
  format: "file" | "stream",
): AsyncGenerator<Uint8Array> {
  const writer = format === "file" ? new FileWriter() : new RecordBatchStreamWriter();
  const outbox = new Outbox();
  let started = false;
  for await (const group of regroup(batches, BATCH_ROWS)) {
    const table = arrowOfTable(group, { text: "utf8" });
    if (!started) writer.reset(outbox, table.schema);
    started = true;
    writer.write(table.batches[0]);
    yield* outbox.chunks.splice(0);
  }
  writer.close();
  yield* outbox.chunks;
}
