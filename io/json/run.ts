import { offsetsOfSizes } from "../../columns/lists.ts";
import { elementPlace, type Place, placeOf } from "../../columns/place.ts";
import { quote, showValue } from "../../columns/show_value.ts";
import { type CellBudget, Cells, KIND } from "./cells.ts";

const NO_CELLS = new Cells();

/** The cells that make one column, or one part of it: value `i` is cell `indices[i]`, or missing. */
export class Run {
  constructor(
    readonly cells: Cells,
    readonly indices: Int32Array,
    readonly place: Place,
    readonly budget: CellBudget,
  ) {
    budget.spend(indices.length);
  }

  static ofColumn(root: Cells, name: string, rows: Int32Array, budget: CellBudget): Run {
    return new Run(root.fields.get(name) ?? NO_CELLS, rows, placeOf(name), budget);
  }

  get length(): number {
    return this.indices.length;
  }

  kind(i: number): number {
    return this.cells.kindAt(this.indices[i]);
  }

  number(i: number): number {
    return this.cells.numbers[this.indices[i]];
  }

  /** The text of a string, or the digits of a big number. */
  text(i: number): string {
    return this.cells.strings.text(this.number(i));
  }

  /** The length of an array. */
  size(i: number): number {
    return this.cells.spans[this.number(i) + 1] - this.cells.spans[this.number(i)];
  }

  /** A field of these objects. */
  field(name: string): Run {
    const place = { ...this.place, path: [...this.place.path, name] };
    return new Run(this.cells.fields.get(name) ?? NO_CELLS, this.indices, place, this.budget);
  }

  /** The elements of these arrays, as `ListData` has them. If there is a `size`, they all have it. */
  elements(size: number | undefined): { offsets: Int32Array; elements: Run } {
    const isArray = (i: number): boolean => this.kind(i) === KIND.array;
    const offsets = offsetsOfSizes(this.length, (i) => size ?? (isArray(i) ? this.size(i) : 0));
    const indices = new Int32Array(offsets[this.length]).fill(-1);
    for (let i = 0; i < this.length; i++) {
      if (!isArray(i)) continue;
      const shift = this.cells.spans[this.number(i)] - offsets[i];
      for (let at = offsets[i]; at < offsets[i + 1]; at++) indices[at] = at + shift;
    }
    const place = elementPlace(this.place, offsets);
    return {
      offsets,
      elements: new Run(this.cells.elements ?? NO_CELLS, indices, place, this.budget),
    };
  }

  /** Only the values numbered `picked`. */
  pick(picked: readonly number[]): Run {
    const place = { ...this.place, rowOf: (i: number): number => this.place.rowOf(picked[i]) };
    const indices = Int32Array.from(picked, (i) => this.indices[i]);
    return new Run(this.cells, indices, place, this.budget);
  }

  show(i: number): string {
    const kind = this.kind(i);
    if (kind === KIND.text) return showValue(this.text(i));
    if (kind === KIND.big) return showValue(this.text(i)).slice(1, -1);
    if (kind === KIND.bool) return String(this.number(i) === 1);
    if (kind === KIND.object) return "an object";
    if (kind === KIND.array) return `an array of ${this.size(i)}`;
    return kind <= KIND.null ? "null" : String(this.number(i));
  }

  /** Says that value `i` has `problem`. Rows count from 1, as lines do. */
  refuse(i: number, problem: string, kind: new (message: string) => Error = TypeError): never {
    const { name, path, rowOf } = this.place;
    throw new kind(
      `Cannot read column ${quote(name!)} of ${this.budget.label}: row ${rowOf(i) + 1} has ` +
        `${this.show(i)}${path.length === 0 ? "" : ` in ${path.join(".")}`}, ${problem}`,
    );
  }
}
