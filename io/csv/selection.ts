import { showValue } from "../../columns/show_value.ts";
import {
  type DataType,
  formatType,
  isNumber,
  isScalar,
  isUnion,
  partsOf,
} from "../../columns/types.ts";
import type { ScalarType } from "../../columns/types.ts";
import { listNames, unknownName } from "../../plan/typing/arguments.ts";
import { COMMA, GROUPING_POINT, POINT, ROW_NAMES, typeOfKinds } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import type { Sighting } from "./parse_block.ts";
import type { Settings } from "./settings.ts";
import type { Style } from "./spellings.ts";

/** A column that is read, and what has been learnt of it so far. */
export interface Selected {
  readonly name: string;
  /** The type that the caller gave, or that came with `style`. */
  type: DataType | undefined;
  /** How its values are spelt, once a survey has said. Until then only plain ones are read. */
  style?: Style;
  /** In a column with decimal commas, the first number that has another value when read plainly. */
  misleading?: Sighting & { readonly file: CsvFile };
  readonly missing: readonly string[];
  kinds: number;
  /** Whether its values are wanted, or only its type. */
  keep: boolean;
  /** Whether its text has been found not to repeat. */
  plain?: boolean;
  /** The first number whose point could group digits. */
  grouping?: Sighting & { readonly file: CsvFile };
}

/** Whether values of `type` are read as text, and made from that afterwards. */
export function isMadeFromText(type: DataType): boolean {
  return typeof type !== "string" || type === "duration" || type === "time" || type === "binary";
}

/** The type that a parser is told to read. */
export function declaredTypeOf({ type }: Selected): ScalarType | undefined {
  return type !== undefined && isMadeFromText(type) ? "string" : type as ScalarType | undefined;
}

/** The type that a parser gives by now; `undefined` while every value is missing. */
export function parsedTypeOf(column: Selected): ScalarType | undefined {
  return declaredTypeOf(column) ?? typeOfKinds(column.kinds);
}

/** A column whose points could group digits: beside decimal commas, `1.234` may be over a thousand. */
export function doubtfulColumn(columns: readonly Selected[]): Selected | undefined {
  const numbers = columns.filter((column) => isNumber(parsedTypeOf(column) ?? "bool"));
  if (!numbers.some(({ kinds }) => kinds & COMMA)) return undefined;
  return numbers.find(({ kinds }) => kinds & GROUPING_POINT && !(kinds & POINT));
}

/** The types that the caller's schema gives, if there is one. */
export async function describedTypes(
  { schema }: Settings,
): Promise<ReadonlyMap<string, DataType> | undefined> {
  if (schema !== undefined) return (await import("../../columns/zod.ts")).typesOfSchema(schema);
}

/** The columns that the caller asks for, if not for all. */
export async function chosenNames(settings: Settings): Promise<readonly string[] | undefined> {
  return settings.columns ?? (await describedTypes(settings))?.keys().toArray();
}

/**
 * The columns that `settings` asks of every one of `files`, in the order of the result. It may also
 * name `others`, which come from elsewhere and are left out.
 */
export async function selectColumns(
  files: readonly CsvFile[],
  settings: Settings,
  others: readonly string[] = [],
): Promise<Selected[]> {
  const described = await describedTypes(settings), chosen = await chosenNames(settings);
  const [first] = files, names = chosen?.filter((name) => !others.includes(name)) ?? first.names;
  for (const file of files) {
    if (file !== first && file.names === first.names) continue;
    const known = new Set(file.names), action = `read ${file.input.label}`;
    const mentioned = file === first ? [...settings.types, ...settings.missingByColumn] : [];
    for (const name of [...names, ...mentioned.map(([name]) => name)]) {
      if (known.has(name) || others.includes(name)) continue;
      throw unknownName(action, "column", name, [...file.names, ...others]);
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
