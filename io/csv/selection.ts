import { showValue } from "../../columns/show_value.ts";
import {
  type DataType,
  formatType,
  isFloat,
  isScalar,
  isUnion,
  partsOf,
} from "../../columns/types.ts";
import type { ScalarType } from "../../columns/types.ts";
import { listNames, unknownName } from "../../plan/typing/names.ts";
import { COMMA, GROUPING_POINT, POINT, ROW_NAMES, typeOfKinds } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import type { Settings } from "./settings.ts";

/** A column that is read, and what has been learnt of it so far. */
export interface Selected {
  readonly name: string;
  /** The type that the caller gave. */
  readonly type: DataType | undefined;
  readonly missing: readonly string[];
  kinds: number;
  /** Whether its values are wanted, or only its type. */
  keep: boolean;
  /** The first number whose point could group digits. */
  grouping?: Sighting & { readonly file: CsvFile };
}

/** The type that a parser is told to read. A union is read as text and then sorted into members. */
export function declaredTypeOf({ type }: Selected): ScalarType | undefined {
  return type === undefined || isScalar(type) ? type : "string";
}

/** The type that a parser gives by now; `undefined` while every value is missing. */
export function parsedTypeOf(column: Selected): ScalarType | undefined {
  return declaredTypeOf(column) ?? typeOfKinds(column.kinds);
}

/** A column whose points could group digits: beside decimal commas, `1.234` may be over a thousand. */
export function doubtfulColumn(columns: readonly Selected[]): Selected | undefined {
  const floats = columns.filter((column) => isFloat(parsedTypeOf(column) ?? "bool"));
  if (!floats.some(({ kinds }) => kinds & COMMA)) return undefined;
  return floats.find(({ kinds }) => kinds & GROUPING_POINT && !(kinds & POINT));
}

/** The columns that `settings` asks of every one of `files`, in the order of the result. */
export async function selectColumns(files: CsvFile[], settings: Settings): Promise<Selected[]> {
  const described = settings.schema === undefined
    ? undefined
    : (await import("../../columns/zod.ts")).typesOfSchema(settings.schema);
  const chosen = settings.columns ?? (described && [...described.keys()]);
  const [first] = files, names = chosen ?? first.names;
  for (const file of files) {
    const known = new Set(file.names), action = `read ${file.input.label}`;
    const mentioned = file === first ? [...settings.types, ...settings.missingByColumn] : [];
    for (const name of [...names, ...mentioned.map(([name]) => name)]) {
      if (!known.has(name)) throw unknownName(action, "column", name, file.names);
    }
    if (chosen === undefined && known.size > names.length) {
      for (const name of names) known.delete(name);
      throw new TypeError(
        `Cannot ${action}: ${first.input.label} lacks its ${listNames([...known])}. Choose what ` +
          "all the files have with columns",
      );
    }
  }
  return names.map((name) => ({
    name,
    type: checkReadable(first, name, settings.types.get(name) ?? described?.get(name)),
    missing: settings.missingByColumn.get(name) ?? settings.missing,
    kinds: name === "rownames" ? ROW_NAMES : 0,
    keep: true,
  }));
}

/** Whether one field can hold a value of `type`. */
export function fitsField(type: DataType): boolean {
  return isScalar(type) || (isUnion(type) && partsOf(type).every(([, part]) => isScalar(part)));
}

function checkReadable(file: CsvFile, name: string, type?: DataType): DataType | undefined {
  if (type === undefined || fitsField(type)) return type;
  throw new TypeError(
    `Cannot read ${file.input.label}: column ${showValue(name)} is given as ${formatType(type)}, ` +
      "but a field holds a scalar or a union of scalars",
  );
}
