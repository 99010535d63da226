import { quote } from "../../columns/show_value.ts";
import { type DataType, formatType, isFactor, sameType } from "../../columns/types.ts";
import type { Field } from "../../plan/plan.ts";
import { type DataFile, type FileKind, listFiles } from "../dataset/files.ts";
import { Partitions } from "../dataset/partitions.ts";
import { type Selection, selectNames } from "../selection.ts";
import { isLocal, labelOf, locate, type Rereadable } from "../source.ts";
import { beginsAsParquet, isUnchanged } from "./input.ts";
import { openTable } from "./read.ts";
import type { TableFile } from "./table_file.ts";

/** Hive and Athena give their files no extension, and others use `.parq` or `.parquet.gz`. */
const PARQUET: FileKind = {
  name: ".parquet",
  holds: (path) => /\.parquet(\.gz)?$/i.test(path) || beginsAsParquet(path),
};

/** Parquet files with the same columns. Their footers are kept for as long as they are true. */
export class DataSet {
  readonly selection: Selection;
  readonly #tables: (TableFile | undefined)[];
  readonly files: readonly DataFile[];
  readonly partitions: Partitions;
  readonly schema: readonly Field[];
  /** The columns that no file has, and only folders give. */
  readonly keys: ReadonlySet<string>;

  static async open(given: readonly Rereadable[], selection: Selection): Promise<DataSet> {
    const files = listFiles(given, PARQUET), tables: (TableFile | undefined)[] = [];
    let failure: unknown;
    for (const { path, folders } of files) {
      try {
        tables.push(await openScanned(path, selection));
      } catch (error) {
        // A partition that is still being written spoils only the queries that need it.
        if (!(error instanceof SyntaxError && folders.some((name) => name.includes("=")))) {
          throw error;
        }
        failure ??= error;
        tables.push(undefined);
      }
    }
    if (tables.every((table) => table === undefined)) throw failure;
    return new DataSet(files, tables, selection);
  }

  /** One file whose footer has been read. */
  static of(table: TableFile, selection: Selection): DataSet {
    const { path } = table.file as { path: string };
    return new DataSet([{ path: locate(path), folders: [] }], [table], selection);
  }

  private constructor(
    files: readonly DataFile[],
    tables: (TableFile | undefined)[],
    selection: Selection,
  ) {
    this.files = files;
    this.#tables = tables;
    this.selection = selection;
    const opened = this.opened, [first] = opened;
    const keys = new Partitions(files, new Map()).fields.map(({ name }) => name);
    const namesOf = (table: TableFile): readonly string[] =>
      selectNames(
        [...table.names, ...keys.filter((key) => !table.has(key))],
        selection,
        table.file.label,
      );
    const names = namesOf(first), expected = new Set(names);
    for (const table of opened.slice(1)) {
      const found = new Set(namesOf(table)), odd = found.symmetricDifference(expected);
      if (odd.size === 0) continue;
      throw new TypeError(
        `Cannot scan ${table.file.label} with ${first.file.label}: only one has the column ` +
          `${quote([...odd][0])}. The \`columns\` option reads around it`,
      );
    }

    const stored = new Map<string, Field>(), types = new Map<string, DataType>();
    for (const name of names) {
      const holders = opened.filter((table) => table.has(name));
      if (holders.length > 0) stored.set(name, sharedField(name, holders, selection));
      const type = stored.get(name)?.type ?? selection.types.get(name);
      if (holders.length < opened.length && type !== undefined) types.set(name, type);
    }
    this.partitions = new Partitions(files, types);
    this.keys = new Set(names.filter((name) => !stored.has(name)));
    this.schema = names.map((name) =>
      stored.get(name) ?? this.partitions.fields.find((field) => field.name === name)!
    );
  }

  /** The files whose footers could be read, as they were then. */
  get opened(): TableFile[] {
    return this.#tables.filter((table) => table !== undefined);
  }

  /** A file as it is now. */
  async table(file: number): Promise<TableFile> {
    const known = this.#tables[file];
    if (known !== undefined && isUnchanged(known.file)) return known;
    return this.#tables[file] = await openScanned(this.files[file].path, this.selection);
  }
}

/** A download or a blob is kept in memory as it is stored, and decoded for each query. */
async function openScanned(path: Rereadable, selection: Selection): Promise<TableFile> {
  const table = await openTable(path, selection);
  if ("path" in table.file || path instanceof Blob || !isLocal(path)) return table;
  throw new TypeError(
    `Cannot scan ${labelOf(path)}: only a plain file can be read in parts. Use readParquet`,
  );
}

function sharedField(name: string, tables: readonly TableFile[], { types }: Selection): Field {
  const typed = tables.filter((table) => !table.isBlank(name) || types.has(name));
  if (typed.length === 0) return { name, type: "bool", blank: true };
  let { type } = typed[0].wanted(name);
  if (typed.some((table) => !sameType(table.wanted(name).type, type))) {
    ({ type } = (typed.find((table) => !table.isAllMissing(name)) ?? typed[0]).wanted(name));
  }
  // Files whose levels differ have no one order.
  const differs = (table: TableFile): boolean =>
    !sameType(table.wanted(name).type, type) && !table.isAllMissing(name);
  if (isFactor(type) && typed.some(differs)) type = "string";
  for (const table of typed) holdsType(table, name, type);
  return { name, type };
}

/** Whether the file's column reads as `type`. If not, it must have no values, which suits any. */
export function holdsType(table: TableFile, name: string, type: DataType): boolean {
  const found = table.wanted(name).type;
  if (sameType(found, type) || isFactor(found) && type === "string") return true;
  if (table.isAllMissing(name)) return false;
  throw new TypeError(
    `Cannot scan ${table.file.label}: its column ${quote(name)} is ${formatType(found)}, where ` +
      `earlier rows are ${formatType(type)}. The \`types\` option can give numbers one type`,
  );
}
