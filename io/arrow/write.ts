import {
  AsyncByteQueue,
  type Data,
  Message,
  RecordBatchFileWriter,
  RecordBatchStreamWriter,
  type Schema,
} from "apache-arrow";
import { arrowOfTable } from "../../columns/arrow/to_arrow.ts";
import type { Table } from "../../columns/column_data.ts";
import { regroup } from "../regroup.ts";
import { schemaToWrite } from "./schemas.ts";

const BATCH_ROWS = 2 ** 18;

/** Holds copies of what a writer wrote, since a stream must not be given a column's own storage. */
class Outbox extends AsyncByteQueue {
  readonly chunks: Uint8Array[] = [];

  override write(chunk: Uint8Array): void {
    this.chunks.push(chunk.slice());
  }
}

class StreamWriter extends RecordBatchStreamWriter {
  protected override _writeSchema(schema: Schema): this {
    return super._writeSchema(schemaToWrite(schema.fields));
  }
}

class FileWriter extends RecordBatchFileWriter {
  // The format has a whole stream inside a file, but apache-arrow leaves out its first message.
  protected override _writeSchema(schema: Schema): this {
    super._writeSchema(schema);
    return this._writeMessage(Message.from(schemaToWrite(schema.fields)));
  }

  protected override _writeFooter(schema: Schema): this {
    return super._writeFooter(schemaToWrite(schema.fields));
  }
}

/**
 * The bytes of Arrow IPC. Text is plain UTF-8, since a file cannot replace a dictionary. Nothing is
 * compressed: apache-arrow 21 states each buffer's compressed size where its full size belongs.
 */
export async function* arrowChunks(
  batches: Iterable<Table> | AsyncIterable<Table>,
  format: "file" | "stream",
): AsyncGenerator<Uint8Array> {
  const writer = format === "file" ? new FileWriter() : new StreamWriter();
  const outbox = new Outbox();
  const factors: Data[] = [];
  let started = false;
  for await (const group of regroup(batches, BATCH_ROWS)) {
    let next = 0;
    const table = arrowOfTable(group, { text: "utf8", share: (own) => factors[next++] ??= own });
    if (!started) writer.reset(outbox, table.schema);
    started = true;
    writer.write(table.batches[0]);
    yield* outbox.chunks.splice(0);
  }
  writer.close();
  yield* outbox.chunks;
}
