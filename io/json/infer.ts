import { MAX_MEMBERS, MAX_TYPE_DEPTH } from "../../columns/check_type.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import type { DataType } from "../../columns/types.ts";
import { type Cells, KIND } from "./cells.ts";
import type { Run } from "./run.ts";

/** How `writeJson` spells the numbers that JSON lacks. */
const NOT_FINITE = new Set(["NaN", "Infinity", "-Infinity"]);
const AS_TEXT = 'In the `types` option, "string" keeps the column\'s JSON text';
const WAYS = `${AS_TEXT}. The \`columns\` option reads around it`;

/** The type that holds every value of `run` unchanged. With none present, it is `bool`. */
export function inferType(run: Run, depth = 0): DataType {
  // The first value of each kind, with all kinds of number as one.
  const firsts = new Map<number, number>();
  let seen = 0;
  for (let i = 0; i < run.length; i++) {
    const kind = run.kind(i);
    if (kind <= KIND.null || seen >> kind & 1) continue;
    seen |= 1 << kind;
    const family = kind === KIND.fraction || kind === KIND.big ? KIND.whole : kind;
    if (!firsts.has(family)) firsts.set(family, i);
  }
  const spelt = firsts.has(KIND.whole) && firsts.has(KIND.text);
  if (spelt) {
    const word = run.indices.findIndex((_, i) =>
      run.kind(i) === KIND.text && !NOT_FINITE.has(run.text(i))
    );
    if (word < 0) firsts.delete(KIND.text);
    else firsts.set(KIND.text, word);
  }
  if (firsts.size === 0) return "bool";
  const [[family, first], other] = [...firsts].sort((a, b) => a[1] - b[1]);
  const unlike = `unlike ${run.show(first)} in row ${run.place.rowOf(first) + 1}. ${WAYS}`;
  if (other !== undefined) run.refuse(other[1], unlike);

  if (family === KIND.bool) return "bool";
  if (family === KIND.text) return inferText(run);
  if (family === KIND.whole) return inferNumbers(run, spelt || (seen >> KIND.fraction & 1) === 1);
  if (depth === MAX_TYPE_DEPTH) run.refuse(first, `which nests too deep. ${WAYS}`, RangeError);
  if (family === KIND.object) return inferUnion(run, depth) ?? inferStruct(run, depth);
  const size = run.size(first);
  const isFixed = size > 0 &&
    run.indices.every((_, i) => run.kind(i) !== KIND.array || run.size(i) === size);
  const { elements } = run.elements(isFixed ? size : undefined);
  return { list: inferType(elements, depth + 1), ...isFixed && { size } };
}

function inferText(run: Run): DataType {
  const seen = new Set<number>();
  let type: DataType = "date";
  for (let i = 0; i < run.length; i++) {
    if (run.kind(i) !== KIND.text || seen.has(run.number(i))) continue;
    // Past this many the texts are mostly distinct, and remembering them saves nothing.
    if (seen.size < 2 ** 16) seen.add(run.number(i));
    const text = run.text(i);
    if (type === "date" && parseScalar(text, type) === undefined) type = "timestamp";
    if (text !== text.trim() || type === "timestamp" && parseScalar(text, type) === undefined) {
      return "string";
    }
  }
  return type;
}

function inferNumbers(run: Run, fractional: boolean): DataType {
  let wide = false, negative = false;
  const bigs: number[] = [];
  for (let i = 0; i < run.length; i++) {
    const kind = run.kind(i);
    if (kind === KIND.big) bigs.push(i);
    if (kind !== KIND.whole) continue;
    const number = run.number(i);
    wide ||= (number | 0) !== number;
    negative ||= number < 0;
  }
  if (!fractional && bigs.length === 0) return wide ? "int" : "i32";
  for (const type of fractional ? [] : negative ? ["i64"] as const : ["i64", "u64"] as const) {
    if (bigs.every((i) => parseScalar(run.text(i), type) !== undefined)) return type;
  }
  // JavaScript writes a float below 1e21 in digits alone.
  const lost = bigs.find((i) => String(Number(run.text(i))) !== run.text(i));
  if (lost === undefined) return "f64";
  const problem = "which no type holds along with the column's other numbers";
  run.refuse(lost, `${problem}. ${AS_TEXT}, and "f64" rounds it`, RangeError);
}

/** The keys that these objects have, in order of first appearance in the file. */
function keysOf(run: Run): string[] {
  return [...run.cells.fields.keys()].filter((name) => {
    const field = run.field(name);
    return field.indices.some((_, i) => field.kind(i) !== KIND.absent);
  });
}

function inferStruct(run: Run, depth: number): DataType {
  const fields = keysOf(run).map((name) => [name, inferType(run.field(name), depth + 1)]);
  return { struct: Object.fromEntries(fields) };
}

function inferUnion(run: Run, depth: number): DataType | undefined {
  if (keysOf(run).sort().join() !== "tag,value") return undefined;
  const tags = run.field("tag"), values = run.field("value");
  // A union cannot hold a list.
  if (holdsArray(values.cells)) return undefined;
  const byTag = new Map<string, number[]>();
  for (let i = 0; i < run.length; i++) {
    if (run.kind(i) <= KIND.null) continue;
    if (tags.kind(i) !== KIND.text || values.kind(i) <= KIND.null) return undefined;
    if (!byTag.has(tags.text(i))) byTag.set(tags.text(i), []);
    if (byTag.size > MAX_MEMBERS) return undefined;
    byTag.get(tags.text(i))!.push(i);
  }
  const members = Array.from(
    byTag,
    ([tag, held]) => [tag, inferType(values.pick(held), depth + 1)],
  );
  return { union: Object.fromEntries(members) };
}

function holdsArray({ elements, fields }: Cells): boolean {
  return elements !== undefined || fields.values().some((field) => holdsArray(field!));
}
