// Lacuna runs here, so that the page's own thread only draws.

import * as lacuna from "@lacuna/lacuna";
import { fieldsOf, textOf } from "./cells.ts";
import type { Answer, Question, Reply, Request } from "./messages.ts";
import { profileOf } from "./profile.ts";
import { queryOf } from "./query.ts";
import { sampleFile } from "./sample.ts";

const SHOWN_ROWS = 100, SHOWN_COLUMNS = 200, SHOWN_BARS = 20;
/** A larger CSV file is read again for each query, and never held. */
const MOST_CSV_BYTES = 2 ** 30;
/** So is a larger Parquet file, since only a query on it has progress and can be cancelled. */
const MOST_PARQUET_BYTES = 2 ** 24;

interface Task {
  readonly signal: AbortSignal;
  /** Says what the task is doing now, and gives the `onProgress` for that. */
  doing(words: string): (progress: { done: number; total?: number }) => void;
}

const send = (reply: Reply): void => (self as unknown as Worker).postMessage(reply);
/** At most one of each kind runs. */
const running = new Map<Request["kind"], AbortController>();
let data: Parameters<typeof queryOf>[1] | undefined, result: lacuna.Frame | undefined;

function readerOf({ name, size }: File): `${"read" | "scan"}${"Csv" | "Parquet"}` | "readExcel" {
  if (/\.(parquet|pq)$/i.test(name)) {
    return size > MOST_PARQUET_BYTES ? "scanParquet" : "readParquet";
  }
  if (/\.xls[xm]?$/i.test(name)) return "readExcel";
  return size > MOST_CSV_BYTES ? "scanCsv" : "readCsv";
}

async function rowCountOf(frame: lacuna.Frame, options: lacuna.CollectOptions): Promise<number> {
  const [{ n }] = await frame.aggregate(() => ({ n: lacuna.count() })).collect(options);
  return n;
}

async function open(file: File, { signal, doing }: Task): Promise<void> {
  const reader = readerOf(file), onProgress = doing(`Reading ${file.name}`);
  const onWarning = (message: string): void => send({ kind: "warning", message });
  const frame: lacuna.Frame = reader === "readParquet" || reader === "scanParquet"
    ? await (lacuna[reader] as typeof lacuna.readParquet)(file)
    : reader === "readExcel"
    ? await lacuna.readExcel(file, { signal, onWarning })
    : await (lacuna[reader] as typeof lacuna.readCsv)(file, { signal, onProgress, onWarning });
  const n = await rowCountOf(frame, { signal, onProgress });
  const all = fieldsOf(frame), fields = all.slice(0, SHOWN_COLUMNS);
  data = { frame, fields, reader, fileName: file.name };
  const part = all.length > fields.length ? `, the first ${fields.length} columns` : "";
  send({ kind: "opened", title: `${file.name}: ${n.toLocaleString("en")} rows${part}`, fields });
  for (const [index, field] of fields.entries()) {
    doing(`Looking at ${field.name}`)({ done: index, total: fields.length });
    // A query or a Cancel that waits gets its turn.
    await new Promise((resolve) => setTimeout(resolve));
    send({ kind: "profile", index, profile: await profileOf(frame, field, signal) });
  }
}

/** The result's last number, for each of its first groups. */
function chartOf(table: lacuna.DataFrame, { keys }: Question): Answer["chart"] {
  if (keys.length === 0) return undefined;
  const { name } = fieldsOf(table).findLast(({ numeric }) => numeric)!, bars = [];
  for (const row of table) {
    const label = keys.map((key) => textOf(row[key]) ?? "missing").join(", ");
    if (bars.push({ label, value: Number(row[name] ?? NaN) }) === SHOWN_BARS) break;
  }
  const part = table.rowCount > SHOWN_BARS ? `, the first ${SHOWN_BARS} groups` : "";
  return { title: `${name} by ${keys.join(", ")}${part}`, bars };
}

async function ask(question: Question, { signal, doing }: Task): Promise<void> {
  const { query, code, summarises } = queryOf(question, data!);
  const onProgress = doing("Running the query");
  const plan = await query.explain({ engine: question.engine }), start = performance.now();
  const options = { engine: question.engine, signal, onProgress };
  // The rows of a scanned file are only counted, and read again to be saved.
  const holds = summarises || !data!.reader.startsWith("scan");
  const table = await (holds ? query : query.head(SHOWN_ROWS)).collect(options);
  const rowCount = holds ? table.rowCount : await rowCountOf(query, options);
  const milliseconds = performance.now() - start, fields = fieldsOf(table).slice(0, SHOWN_COLUMNS);
  const first = await table.head(SHOWN_ROWS).collect({ engine: "cpu", signal });
  result = holds ? table : query;
  const answer = {
    fields,
    cells: first.toRows().map((row) => fields.map(({ name }) => textOf(row[name]))),
    rowCount,
    chart: chartOf(table, question),
    engine: /^Runs on (.*?), because/m.exec(plan)![1],
    milliseconds,
    code,
  };
  send({ kind: "answer", answer });
}

async function save(format: "csv" | "parquet", { signal, doing }: Task): Promise<void> {
  const pieces: Blob[] = [], options = { signal, onProgress: doing("Saving") };
  const target = new WritableStream<Uint8Array>({
    write: (bytes) => void pieces.push(new Blob([bytes.slice()])),
  });
  // With `spreadsheet`, no cell opens as a formula.
  if (format === "csv") await lacuna.writeCsv(result!, target, { ...options, spreadsheet: true });
  else await lacuna.writeParquet(result!, target, options);
  send({ kind: "saved", file: new File(pieces, `result.${format}`) });
}

addEventListener("message", async (event) => {
  const request = (event as MessageEvent<Request>).data, { kind } = request;
  for (const [other, task] of running) {
    if (kind === "cancel" || kind === "open" || kind === other) task.abort();
  }
  if (kind === "cancel") return;
  const controller = new AbortController(), { signal } = controller;
  running.set(kind, controller);
  const doing: Task["doing"] = (words) => {
    send({ kind: "progress", doing: words });
    return ({ done, total }) =>
      send({ kind: "progress", doing: words, share: total && done / total });
  };
  try {
    if (kind === "open") await open(request.file ?? sampleFile(), { signal, doing });
    else if (kind === "ask") await ask(request.question, { signal, doing });
    else await save(request.format, { signal, doing });
  } catch (error) {
    if (!signal.aborted) send({ kind: "error", message: (error as Error).message });
  }
  if (running.get(kind) === controller) running.delete(kind);
  if (running.size === 0) send({ kind: "idle", cancelled: signal.aborted });
});
