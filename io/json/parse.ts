import { MAX_TYPE_DEPTH, MAX_TYPE_PARTS } from "../../columns/check_type.ts";
import { showValue } from "../../columns/show_value.ts";
import type { Selection } from "../selection.ts";
import { CellBudget, Cells, KIND } from "./cells.ts";
import { QUOTE, Scanner } from "./scanner.ts";

const OPEN_OBJECT = 0x7b, CLOSE_OBJECT = 0x7d, OPEN_ARRAY = 0x5b, CLOSE_ARRAY = 0x5d;
const COMMA = 0x2c, COLON = 0x3a;
// Values that are skipped or kept as text may nest deeper than a type.
const MAX_DEPTH = 8 * MAX_TYPE_DEPTH;
const MAX_KEYS = 10 * MAX_TYPE_PARTS;

/** Sorts the values of JSON rows into cells, in one pass. */
export class RowParser {
  readonly root: Cells = new Cells();
  readonly #scanner: Scanner;
  readonly #budget: CellBudget;
  readonly #wanted: ReadonlySet<string> | undefined;
  #keyCount = 0;

  constructor(bytes: Uint8Array, label: string, readonly selection: Selection) {
    this.#scanner = new Scanner(bytes, label);
    this.#budget = new CellBudget(label, bytes.length);
    this.#wanted = selection.columns && new Set(selection.columns);
  }

  /** Reads an array of objects, or objects one after another. */
  parse(): { rowCount: number; inArray: boolean } {
    const scanner = this.#scanner, inArray = scanner.accept(OPEN_ARRAY);
    let rowCount = 0;
    if (!inArray) {
      while (scanner.peek() >= 0) this.#row(rowCount++);
    } else if (!scanner.accept(CLOSE_ARRAY)) {
      do this.#row(rowCount++); while (scanner.accept(COMMA));
      scanner.expect(CLOSE_ARRAY, "a comma or ]");
    }
    if (scanner.peek() >= 0) scanner.unexpected("nothing after the array of rows");
    return { rowCount, inArray };
  }

  #row(index: number): void {
    this.#scanner.expect(OPEN_OBJECT, "an object for each row");
    this.#object(this.root, index, 0);
  }

  #object(cells: Cells | null, index: number, depth: number): void {
    const scanner = this.#scanner;
    if (scanner.accept(CLOSE_OBJECT)) return;
    do {
      const code = scanner.string(cells?.keys);
      const field = cells && (cells.fieldsByCode[code] ?? this.#field(cells, code));
      if (field !== null && field.kindAt(index) !== KIND.absent) {
        scanner.fail(`an object has the key ${showValue(cells!.keys.text(code))} twice`);
      }
      scanner.expect(COLON, "a colon");
      this.#value(field, index, depth + 1);
    } while (scanner.accept(COMMA));
    scanner.expect(CLOSE_OBJECT, "a comma or }");
  }

  #field(cells: Cells, code: number): Cells | null {
    if (code < cells.fieldsByCode.length) return null;
    // Escapes can spell one name in several ways.
    const name = cells.keys.text(code), isColumn = cells === this.root;
    if (!cells.fields.has(name)) {
      const skipped = isColumn && this.#wanted?.has(name) === false;
      if (!skipped && ++this.#keyCount > MAX_KEYS) {
        this.#scanner.fail(`there are more than ${MAX_KEYS} different keys`, RangeError);
      }
      const verbatim = isColumn && this.selection.types.get(name) === "string";
      cells.fields.set(name, skipped ? null : new Cells(verbatim));
    }
    return cells.fieldsByCode[code] = cells.fields.get(name)!;
  }

  /** Gives the array's index in `spans`. */
  #array(cells: Cells | null, depth: number): number {
    const scanner = this.#scanner, elements = cells && (cells.elements ??= new Cells());
    let end = cells?.spans.at(-1) ?? 0;
    if (!scanner.accept(CLOSE_ARRAY)) {
      do this.#value(elements, end++, depth + 1); while (scanner.accept(COMMA));
      scanner.expect(CLOSE_ARRAY, "a comma or ]");
    }
    return cells === null ? 0 : cells.spans.push(end) - 2;
  }

  #value(cells: Cells | null, index: number, depth: number): void {
    const scanner = this.#scanner, first = scanner.peek(), from = scanner.at;
    if (depth > MAX_DEPTH) scanner.fail(`values nest more than ${MAX_DEPTH} deep`, RangeError);
    let kind: number, number = 0;
    if (first === QUOTE) {
      kind = KIND.text;
      number = scanner.string(cells?.strings);
    } else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      const inner = cells?.verbatim ? null : cells;
      scanner.at++;
      kind = first === OPEN_OBJECT ? KIND.object : KIND.array;
      if (kind === KIND.object) this.#object(inner, index, depth);
      else number = this.#array(inner, depth);
    } else {
      kind = scanner.literal();
      number = scanner.number;
    }
    if (cells === null) return;

    if (cells.verbatim && kind !== KIND.text && kind !== KIND.null) {
      kind = KIND.text;
      try {
        number = cells.strings.codeOfPlain(scanner.bytes, from, scanner.at);
      } catch {
        scanner.fail("text is not UTF-8");
      }
    } else if (kind === KIND.big) {
      number = cells.strings.codeOf(scanner.bytes, from, scanner.at);
    }
    if (index >= cells.kinds.length) this.#budget.spend(cells.grow(index));
    cells.kinds[index] = kind;
    cells.numbers[index] = number;
  }
}
