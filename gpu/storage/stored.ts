import { type DataType, isList } from "../../columns/types.ts";
import type { ColumnExpr, Expr } from "../../plan/expr.ts";
import type { Block } from "../runtime/memory.ts";
import { blocksOfDictionary, type Dictionary, NO_TEXT } from "./dictionaries.ts";
import { blocksOfVectors, type Vector } from "./vector.ts";
import type { Bounds } from "./statistics.ts";

/** A column in device memory: rows `[offset, offset + length)` of its vectors. */
export interface Stored {
  readonly type: DataType;
  /** Passes read only columns at offset 0. */
  readonly offset: number;
  readonly length: number;
  /** A scalar's values, perhaps narrower than its type, a union's slots, or a list's spans. */
  readonly payload: readonly Vector[];
  /** Whether narrowed values extend with their sign. */
  readonly signed: boolean;
  /** A byte for each row: 0 missing, else 1 or the union's member from 1. Absent if none is missing. */
  readonly selectors?: Vector;
  /** A struct's fields or a fixed-size list's elements, which are missing wherever their parent is. */
  readonly children: readonly Stored[];
  /** What the spans of variable lists refer to, with a dictionary of its own. Views share it. */
  readonly elements?: Stored;
  /** One dictionary for all the text in the column, its children's too. */
  readonly dictionary: Dictionary;
  /** What is known of the values: under "" for a scalar, and for a union's parts by their path. */
  readonly statistics: Map<string, Bounds>;
}

/** A column at offset 0, with nothing but what `parts` gives it. */
export function storedOf(type: DataType, length: number, parts: Partial<Stored> = {}): Stored {
  return {
    type,
    offset: 0,
    length,
    payload: parts.payload ?? [],
    signed: parts.signed ?? false,
    selectors: parts.selectors,
    children: parts.children ?? [],
    elements: parts.elements,
    dictionary: parts.dictionary ?? NO_TEXT,
    statistics: parts.statistics ?? new Map(),
  };
}

/** The column's own vectors, selectors last. */
export function vectorsOf({ payload, selectors }: Stored): readonly Vector[] {
  return selectors ? [...payload, selectors] : payload;
}

export function blocksOf(columns: Iterable<Stored>): Block[] {
  return [...columns].flatMap((column) => [
    ...blocksOfVectors(vectorsOf(column)),
    ...blocksOfDictionary(column.dictionary),
    ...blocksOf(column.elements ? [column.elements] : column.children),
  ]);
}

/** The rows of each child for one row of `type`. */
export function rowsPerRow(type: DataType): number {
  return isList(type) ? type.size ?? 1 : 1;
}

/** Statistics for some of a column's rows: still true, but perhaps no longer tight. */
export function inheritedStatistics({ statistics }: Stored): Map<string, Bounds> {
  const inherited = new Map<string, Bounds>();
  for (const [path, bounds] of statistics) inherited.set(path, { ...bounds, measured: false });
  return inherited;
}

/** Rows `[from, to)` over the same storage. */
export function sliceStored(column: Stored, from: number, to: number): Stored {
  if (from === 0 && to === column.length) return column;
  const scale = rowsPerRow(column.type);
  return {
    ...column,
    offset: column.offset + from,
    length: to - from,
    children: column.children.map((child) => sliceStored(child, from * scale, to * scale)),
    statistics: inheritedStatistics(column),
  };
}

/** A column expression that carries its storage. Passes read no other kind. */
export interface Leaf extends ColumnExpr {
  readonly stored: Stored;
}

export function leaf(stored: Stored, name = "value"): Leaf {
  return { kind: "column", type: stored.type, name, stored };
}

export function isLeaf(expr: Expr): expr is Leaf {
  return expr.kind === "column";
}

const NO_FIELDS: DataType = { struct: {} };

/** A column that is missing where `column` is, and has nothing else to read. */
export function presenceOf({ length, selectors }: Stored): Leaf {
  return leaf(storedOf(NO_FIELDS, length, { selectors }));
}
