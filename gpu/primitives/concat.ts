import { type DataType, isList, isScalar, isStruct, partsOf } from "../../columns/types.ts";
import { checkRows } from "../../plan/size.ts";
import { recode } from "../expressions/recode.ts";
import { loadValue } from "../expressions/load.ts";
import { encodingOf, storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import { type Dictionary, mergeDictionaries } from "../storage/dictionaries.ts";
import { holdsText, slotWidths } from "../storage/layout.ts";
import { allocateVectors, type Vector, type Width, zeroedVector } from "../storage/vector.ts";
import { type Bounds, boundsOfType, hull } from "../storage/statistics.ts";
import { rowsPerRow, type Stored, storedOf } from "../storage/stored.ts";

/** Copies `rows` rows of `source`, or ones without it, to `target` from row `start`. */
function place(
  job: Job,
  target: Vector,
  start: number,
  source: { vector?: Vector; rows: number; signed?: boolean },
): void {
  const { vector, rows, signed } = source, step = Math.min(vector?.chunkRows ?? rows, rows);
  for (let done = 0; done < rows; done += step) {
    const from = start + done, to = Math.min(from + step, start + rows);
    const pass = new RowPass(job, "concatenate", to);
    let value = "1u";
    if (vector) {
      const at = pass.let(`row - ${pass.param(from)}`);
      value = pass.let(pass.readAt(vector, at, vector.chunks[done / step]));
      if (vector.width < target.width) {
        const low = `extractBits(bitcast<${signed ? "i32" : "u32"}>(${value}), 0u, ${
          8 * vector.width
        }u)`;
        const high = signed ? `bitcast<u32>(${low} >> 31u)` : "0u";
        value = pass.let(`vec2u(bitcast<u32>(${low}), ${high})${target.width === 8 ? "" : ".x"}`);
      } else if (vector.width === 8 && target.width < 8) {
        value += ".x";
      }
    }
    pass.write(target, value, true);
    runPass(pass, { from, to });
  }
}

/** The same values, with their text as codes of `dictionary`, which has all of it. */
function withDictionary(job: Job, column: Stored, dictionary: Dictionary): Stored {
  const { type, length, children } = column;
  if (column.dictionary === dictionary || !holdsText(type)) return column;
  if (children.length > 0) {
    const recoded = children.map((child) => withDictionary(job, child, dictionary));
    return { ...column, dictionary, children: recoded };
  }
  const pass = new RowPass(job, "recode text", length);
  const value = recode(pass, type, loadValue(pass, column), column.dictionary, dictionary);
  const recoded = storeValue(pass, type, value, { dictionary });
  runPass(pass);
  return recoded;
}

/** The same columns, over one dictionary. */
export function sharingDictionary(
  job: Job,
  columns: readonly Stored[],
): { children: Stored[]; dictionary: Dictionary } {
  const dictionary = mergeDictionaries(columns.map((column) => column.dictionary));
  return { children: columns.map((column) => withDictionary(job, column, dictionary)), dictionary };
}

/** The same lists, over the elements of them all. Those that several share are copied once. */
function sharingElements(job: Job, parts: readonly Stored[]): Stored[] {
  const firsts = new Map<Stored, number>();
  let count = 0;
  for (const { elements } of parts) {
    if (firsts.has(elements!)) continue;
    firsts.set(elements!, count);
    count += elements!.length;
  }
  checkRows("concatenate the lists", count);
  const elements = concatColumns(job, [...firsts.keys()]);
  return parts.map((part) => {
    const first = firsts.get(part.elements!)!, [spans] = part.payload;
    const moved = first === 0 ? spans : computeVector(job, "move spans", part.length, (pass) => {
      return `${pass.read(spans)} + vec2u(${pass.param(first)}, 0u)`;
    }, 8);
    return { ...part, payload: [moved], elements };
  });
}

function join(job: Job, parts: readonly Stored[], dictionary: Dictionary): Stored {
  if (parts[0].elements) parts = sharingElements(job, parts);
  const [{ type, children, elements }] = parts;
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const statistics = new Map<string, Bounds>();
  let widths: Width[] = parts[0].payload.map(({ width }) => width), signed = false;
  if (isScalar(type)) {
    const known = parts.map((part) => part.statistics.get("") ?? boundsOfType(type));
    const bounds = { ...hull(known), measured: false };
    statistics.set("", bounds);
    const encoding = encodingOf(type, { dictionary, bounds });
    [widths, signed] = [[encoding.width], encoding.signed];
  }
  const nullable = parts.some((part) => part.selectors);
  const vectors = allocateVectors(job, length, nullable ? [...widths, 1] : widths);
  let start = 0;
  for (const { payload, selectors, length: rows, signed } of parts) {
    payload.forEach((vector, i) => place(job, vectors[i], start, { vector, rows, signed }));
    if (nullable) place(job, vectors[widths.length], start, { vector: selectors, rows });
    start += rows;
  }
  return storedOf(type, length, {
    payload: vectors.slice(0, widths.length),
    selectors: vectors[widths.length],
    children: children.map((_, i) => join(job, parts.map((part) => part.children[i]), dictionary)),
    elements,
    signed,
    dictionary,
    statistics,
  });
}

/** One or more columns of one type, end to end. */
export function concatColumns(job: Job, parts: readonly Stored[]): Stored {
  const filled = parts.filter((part) => part.length > 0);
  if (filled.length <= 1) return filled[0] ?? parts[0];
  const { children, dictionary } = sharingDictionary(job, filled);
  return join(job, children, dictionary);
}

/** A column of `length` missing values. */
export function missingColumn(job: Job, type: DataType, length: number): Stored {
  if (isList(type) && type.size === undefined) {
    const payload = [zeroedVector(job, length, 8)], selectors = zeroedVector(job, length, 1);
    return storedOf(type, length, {
      payload,
      selectors,
      elements: missingColumn(job, type.list, 0),
    });
  }
  const childTypes = isList(type)
    ? [type.list]
    : isStruct(type)
    ? partsOf(type).map(([, field]) => field)
    : [];
  const widths = isScalar(type)
    ? [encodingOf(type, {}).width]
    : isList(type) || isStruct(type)
    ? []
    : slotWidths(type);
  return storedOf(type, length, {
    payload: widths.map((width) => zeroedVector(job, length, width)),
    selectors: zeroedVector(job, length, 1),
    children: childTypes.map((child) => missingColumn(job, child, length * rowsPerRow(type))),
  });
}
