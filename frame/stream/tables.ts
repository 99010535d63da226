import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table, TextData } from "../../columns/column_data.ts";
import { DictionaryBuilder } from "../../columns/dictionary_builder.ts";
import { missingColumn } from "../../columns/missing.ts";
import { compactUnion } from "../../columns/take.ts";
import type { Plan, Schema } from "../../plan/plan.ts";
import { scanNode } from "../../plan/verbs/nodes.ts";

export function scanOf(table: Table, schema: Schema): Plan {
  return scanNode({ kind: "host", table }, schema);
}

export function emptyTable(schema: Schema): Table {
  const columns = new Map(schema.map(({ name, type }) => [name, missingColumn(type, 0)]));
  return { rowCount: 0, columns };
}

/** The same rows, which no longer keep the texts and union members of the rest of their batch. */
export function detach({ rowCount, columns }: Table, except: readonly string[] = []): Table {
  const detached = new Map(columns);
  for (const [name, data] of columns) {
    if (!except.includes(name)) detached.set(name, detachColumn(data));
  }
  return { rowCount, columns: detached };
}

function detachColumn(data: ColumnData): ColumnData {
  switch (data.kind) {
    case "fixed":
      return data;
    case "text":
      return data.dictionary.length > 2 * data.length ? new Recoder().recode(data) : data;
    case "struct":
      return { ...data, fields: data.fields.map(detachColumn) };
    case "list":
      return { ...data, elements: detachColumn(data.elements) };
    case "union": {
      const compact = compactUnion(data);
      return { ...compact, members: compact.members.map(detachColumn) };
    }
  }
}

/** Gives texts from many dictionaries codes in one, which gains only those that are in use. */
export class Recoder {
  readonly #builder = new DictionaryBuilder();
  /** For each dictionary, 1 more than the new code of each entry met so far. */
  readonly #known = new WeakMap<readonly string[], Int32Array>();

  recode(data: TextData): TextData {
    const { dictionary, validity } = data, builder = this.#builder;
    const known = this.#known.get(dictionary) ?? new Int32Array(dictionary.length);
    this.#known.set(dictionary, known);
    const codes = new Int32Array(data.length);
    for (let row = 0; row < codes.length; row++) {
      if (!isPresent(validity, row)) continue;
      const code = data.codes[row];
      codes[row] = (known[code] ||= builder.codeOf(ownCopy(dictionary[code])) + 1) - 1;
    }
    return { ...data, codes, dictionary: builder.dictionary };
  }
}

/** V8 keeps the whole of a text alive for a slice of it, if the slice is at least this long. */
const SHORTEST_SLICE = 13;

function ownCopy(text: string): string {
  return text.length < SHORTEST_SLICE ? text : ` ${text}`.slice(1);
}

/** About how many bytes the texts of `data` take, which a row's width leaves out. */
export function textBytes(data: ColumnData): number {
  if (data.kind === "fixed") return 0;
  if (data.kind === "text") return data.dictionary.reduce((sum, text) => sum + 24 + text.length, 0);
  if (data.kind === "list") return textBytes(data.elements);
  const parts = data.kind === "struct" ? data.fields : data.members;
  return parts.reduce((sum, part) => sum + textBytes(part), 0);
}
