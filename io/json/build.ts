import { packBitmap } from "../../columns/bitmap.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type Scalar,
  setInteger,
  wordsOf,
} from "../../columns/column_data.ts";
import { microsOf, parseScalar } from "../../columns/parse_scalar.ts";
import { showValue } from "../../columns/show_value.ts";
import { Interner } from "../../columns/text/interner.ts";
import { describeLevels } from "../../columns/text_types.ts";
import {
  type DataType,
  type FixedType,
  formatType,
  isFactor,
  isFloat,
  isList,
  isNumber,
  isScalar,
  isStruct,
  isTextType,
  partsOf,
  type TextType,
  type UnionType,
} from "../../columns/types.ts";
import { KIND } from "./cells.ts";
import type { Run } from "./run.ts";

/** The values of `run` as a column of `type`. Throws at the first that does not fit. */
export function buildColumn(run: Run, type: DataType): ColumnData {
  if (isTextType(type)) return buildText(run, type);
  if (isScalar(type)) return buildFixed(run, type);
  if (isList(type)) {
    const { size } = type;
    const rows = fill(
      run,
      type,
      (kind, i) => kind === KIND.array && (!size || run.size(i) === size),
    );
    const { offsets, elements } = run.elements(size), sized = size === undefined && { offsets };
    return { kind: "list", type, ...rows, ...sized, elements: buildColumn(elements, type.list) };
  }
  const rows = fill(run, type, (kind) => kind === KIND.object);
  if (!isStruct(type)) return buildUnion(run, type);
  const fields = partsOf(type).map(([name, field]) => buildColumn(run.field(name), field));
  return { kind: "struct", type, ...rows, fields };
}

/** Offers each present value to `store`, which says whether it fits. */
function fill(
  run: Run,
  type: DataType,
  store: (kind: number, i: number) => boolean,
): Pick<ColumnData, "length" | "validity"> {
  const present = new Uint8Array(run.length);
  for (let i = 0; i < present.length; i++) {
    const kind = run.kind(i);
    if (kind <= KIND.null) continue;
    if (!store(kind, i)) run.refuse(i, `which does not fit in ${formatType(type)}`);
    present[i] = 1;
  }
  return { length: run.length, validity: packBitmap(present) };
}

function buildText(run: Run, type: TextType): ColumnData {
  const codes = new Int32Array(run.length), { strings } = run.cells;
  if (type === "string") {
    const { validity } = fill(run, type, (kind, i) => {
      codes[i] = run.number(i);
      return kind === KIND.text;
    });
    return strings.column(codes, validity);
  }
  const interner = new Interner(), recoded = new Int32Array(strings.count);
  const codeAt = (i: number): number =>
    interner.codeOfString(
      parseScalar(run.text(i), type) as string ??
        run.refuse(i, `not ${isFactor(type) ? describeLevels(type) : "base64"}`),
    );
  const rows = fill(run, type, (kind, i) => {
    if (kind !== KIND.text) return false;
    codes[i] = (recoded[run.number(i)] ||= codeAt(i) + 1) - 1;
    return true;
  });
  return { kind: "text", type, ...rows, codes, texts: interner.finish() };
}

function buildFixed(run: Run, type: FixedType): ColumnData {
  const values = new ARRAY_OF[type](run.length), numeric = isNumber(type), float = isFloat(type);
  const words = typeof values[0] === "bigint" ? wordsOf(values) : undefined;
  const parsed: (Scalar | undefined)[] = [];
  const rows = fill(run, type, (kind, i) => {
    if (kind === KIND.text || kind === KIND.big) {
      const value = parsed[run.number(i)] ??= parseScalar(run.text(i), type);
      if (value !== undefined) values[i] = words ? BigInt(value) : Number(value);
      return value !== undefined;
    }
    if (type === "duration" && kind !== KIND.bool && kind <= KIND.fraction) {
      const micros = microsOf(run.number(i));
      values[i] = micros ?? 0n;
      return micros !== undefined;
    }
    if (kind === KIND.bool ? type !== "bool" : !numeric || kind > KIND.fraction) return false;
    const number = run.number(i);
    if (words) {
      setInteger(words, i, number);
      return Number.isSafeInteger(number) && (type !== "u64" || number >= 0);
    }
    values[i] = number;
    return float ? Number.isFinite(values[i]) || !Number.isFinite(number) : values[i] === number;
  });
  return { kind: "fixed", type, ...rows, values };
}

function buildUnion(run: Run, type: UnionType): ColumnData {
  const { length } = run, parts = partsOf(type), { discriminator } = type;
  const names = run.field(discriminator ?? "tag");
  const values = discriminator === undefined ? run.field("value") : run;
  const indexOf = new Map(parts.map(([tag], index) => [tag, index]));
  const held = parts.map((): number[] => []), present = new Uint8Array(length);
  const tags = new Int8Array(length), offsets = new Int32Array(length);
  for (let i = 0; i < length; i++) {
    if (run.kind(i) <= KIND.null) continue;
    const index = (names.kind(i) === KIND.text ? indexOf.get(names.text(i)) : undefined) ??
      names.refuse(i, `not one of the tags ${parts.map(([tag]) => showValue(tag)).join(", ")}`);
    if (values.kind(i) === KIND.absent) run.refuse(i, "not { tag, value }");
    if (values.kind(i) === KIND.null) continue;
    present[i] = 1;
    tags[i] = index;
    offsets[i] = held[index].push(i) - 1;
  }
  const members = parts.map(([, member], index) => buildColumn(values.pick(held[index]), member));
  return { kind: "union", type, length, validity: packBitmap(present), tags, offsets, members };
}
