import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData, StructData, Table } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { listStart } from "../../columns/lists.ts";
import { compactUnion } from "../../columns/take.ts";
import { mapEntries } from "../../columns/text/encodings.ts";
import { entryReader } from "../../columns/text/texts.ts";
import { isFloat, partsOf } from "../../columns/types.ts";
import { regroup } from "../regroup.ts";

const GROUP_ROWS = 2 ** 16;
const CHUNK_CHARACTERS = 2 ** 18;
const encoder = new TextEncoder();

/** Gives the JSON of one row. */
type Printer = (row: number) => string;

/** The bytes of an array of rows, or of lines. Either way each row has a line of its own. */
export async function* jsonChunks(
  batches: Iterable<Table> | AsyncIterable<Table>,
  lines: boolean,
): AsyncGenerator<Uint8Array> {
  let text = lines ? "" : "[", before = lines ? "" : "\n";
  for await (const { columns, rowCount } of regroup(batches, GROUP_ROWS)) {
    const print = objectPrinter([...columns.keys()], [...columns.values()]);
    for (let row = 0; row < rowCount; row++) {
      text += lines ? `${print(row)}\n` : before + print(row);
      before = ",\n";
      if (text.length < CHUNK_CHARACTERS) continue;
      yield encoder.encode(text);
      text = "";
    }
  }
  yield encoder.encode(lines ? text : `${text}\n]\n`);
}

function pair(name: string, json: string): string {
  return `${JSON.stringify(name)}:${json}`;
}

function objectPrinter(names: string[], columns: readonly ColumnData[], first = ""): Printer {
  const keys = names.map((name, i) => (i > 0 || first !== "" ? "," : "") + pair(name, ""));
  const printers = columns.map(printerOf);
  return (row) => {
    let text = `{${first}`;
    for (let i = 0; i < keys.length; i++) text += keys[i] + printers[i](row);
    return `${text}}`;
  };
}

function printerOf(data: ColumnData): Printer {
  const print = presentPrinter(data), { validity } = data;
  return validity === null ? print : (row) => isPresent(validity, row) ? print(row) : "null";
}

function presentPrinter(data: ColumnData): Printer {
  switch (data.kind) {
    case "fixed":
      return fixedPrinter(data);
    case "text": {
      const read = entryReader(data.texts);
      return mapEntries(data, (entry) => JSON.stringify(formatScalar(read(entry), data.type)));
    }
    case "struct":
      return objectPrinter(Object.keys(data.type.struct), data.fields);
    case "union": {
      const { type, tags, offsets, members } = compactUnion(data);
      const printers = partsOf(type).map(([tag], i) => {
        const first = pair(type.discriminator ?? "tag", JSON.stringify(tag));
        if (type.discriminator === undefined) return objectPrinter(["value"], [members[i]], first);
        const member = members[i] as StructData;
        return objectPrinter(Object.keys(member.type.struct), member.fields, first);
      });
      return (row) => printers[tags[row]](offsets[row]);
    }
    case "list": {
      const print = printerOf(data.elements);
      return (row) => {
        const start = listStart(data, row), length = listStart(data, row + 1) - start;
        return `[${Array.from({ length }, (_, i) => print(start + i)).join()}]`;
      };
    }
  }
}

function fixedPrinter({ type, values }: FixedData): Printer {
  if (type === "bool") return (row) => values[row] ? "true" : "false";
  if (type === "date" || type === "timestamp" || type === "time") {
    return (row) => `"${formatScalar(values[row], type)}"`;
  }
  if (type === "duration") return (row) => formatScalar(values[row], type);
  if (!isFloat(type)) return (row) => String(values[row]);
  return (row) => {
    const value = values[row] as number;
    // JSON has no such numbers, and null would make them missing.
    if (!Number.isFinite(value)) return `"${value}"`;
    if (Object.is(value, -0)) return "-0.0";
    const text = formatScalar(value, type);
    return Number.isInteger(value) && !text.includes("e") ? `${text}.0` : text;
  };
}
