/** Text columns over other dictionaries, with the same values. */

import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import { Selection } from "../primitives/selection.ts";
import type { Job } from "../runtime/job.ts";
import type { DeviceTexts } from "../storage/device_texts.ts";
import { type Dictionary, resident } from "../storage/dictionaries.ts";
import { NO_ROW, type Vector, whole, zeroedVector } from "../storage/vector.ts";
import { blocksOf, type Stored, storedOf } from "../storage/stored.ts";
import { copyTexts } from "./copy.ts";
import { entriesOf } from "./entries.ts";
import { type Numbering, numberTexts } from "./equality.ts";

/** Vectors whose every row holds its own number. */
const counting = new WeakSet<Vector>();

export function rowNumbers(job: Job, rows: number): Vector {
  const vector = computeVector(job, "number the rows", rows, () => "row");
  counting.add(vector);
  return vector;
}

/** Whether row `i` is entry `i`, for all the entries. */
export function isPlain({ payload, offset, length, dictionary }: Stored): boolean {
  return counting.has(payload[0]) && offset === 0 && length === dictionary.count;
}

/** A column with a row for each entry. */
export function plainColumn(job: Job, texts: DeviceTexts, selectors?: Vector): Stored {
  const payload = [rowNumbers(job, texts.count)];
  return storedOf("string", texts.count, { payload, selectors, dictionary: resident(texts) });
}

/** This row's code, or `NO_ROW` if it is missing. */
function codeOf(pass: RowPass, column: Stored): string {
  const { present, words: [code] } = loadValue(pass, column);
  return pass.let(`select(${NO_ROW}, ${code}, ${present})`);
}

export function codesOf(job: Job, column: Stored): Vector {
  if (column.payload[0].width === 4 && !column.selectors) return column.payload[0];
  return computeVector(job, "widen text codes", column.length, (pass) => codeOf(pass, column));
}

/** Reads, in a pass over the rows of `column`, a vector that has a row for each of its entries. */
export function byEntry(job: Job, column: Stored, table: Vector): (pass: RowPass) => string {
  if (isPlain(column)) return (pass) => pass.read(table);
  const index = (pass: RowPass): string => codeOf(pass, column);
  if (table.chunks.length === 1) return (pass) => pass.let(pass.readAt(table, index(pass)));
  const gathered = gatherVector(job, table, { count: column.length, index });
  return (pass) => pass.read(gathered);
}

function withCodes(
  job: Job,
  column: Stored,
  dictionary: Dictionary,
  code: (pass: RowPass) => string,
): Stored {
  const pass = new RowPass(job, "recode text", column.length);
  const value = { present: "true", words: [pass.let(code(pass))] };
  const recoded = storeValue(pass, "string", value, { dictionary });
  runPass(pass);
  return { ...recoded, selectors: column.selectors };
}

function picked(
  job: Job,
  source: Dictionary,
  entries: Vector,
  known: Pick<Dictionary, "count" | "distinct" | "sorted">,
): Dictionary {
  if (source.kind !== "picked") return { kind: "picked", source, entries, ...known };
  const inner = gatherVector(job, source.entries, picksOf(entries, known.count));
  return { ...source, entries: inner, ...known };
}

/** The column over the distinct texts that `numbering` found among its entries. */
export function renumbered(
  job: Job,
  column: Stored,
  { count, numbers, samples }: Numbering,
  sorted: boolean,
): Stored {
  const dictionary = picked(job, column.dictionary, samples, { count, distinct: true, sorted });
  return withCodes(job, column, dictionary, byEntry(job, column, numbers));
}

/** The column over the dictionary that its own was picked from. */
export function unpicked(job: Job, column: Stored): Stored {
  const { dictionary } = column;
  if (dictionary.kind !== "picked") return column;
  return withCodes(job, column, dictionary.source, byEntry(job, column, dictionary.entries));
}

/** Drops the entries that no row uses, if there are over `ratio` entries for each row. */
export async function withoutUnusedEntries(job: Job, column: Stored, ratio = 2): Promise<Stored> {
  const { dictionary, length } = column, { distinct, sorted } = dictionary;
  if (dictionary.kind === "listed" || dictionary.count <= ratio * length) return column;
  const mark = job.mark(), bits = zeroedVector(job, Math.ceil(dictionary.count / 32));
  const pass = new RowPass(job, "find the entries in use", length), code = codeOf(pass, column);
  pass.skipIf(`${code} >= ${pass.param(dictionary.count)}`);
  pass.do(`atomicOr(&${pass.array(whole(bits), "atomic")}[${code} >> 5u], 1u << (${code} & 31u));`);
  runPass(pass);
  const used = new Selection(job, "keep the entries in use", dictionary.count, (pass) => {
    return `((${pass.readAt(bits, "row >> 5u")} >> (row & 31u)) & 1u) != 0u`;
  });
  const count = await used.count();
  const kept = picked(job, dictionary, used.indices(count), { count, distinct, sorted });
  const result = withCodes(job, column, kept, (pass) => used.before(pass, codeOf(pass, column)));
  job.freeSince(mark, blocksOf([result]));
  return result;
}

/** The column with its entries' bytes at hand, and with `packed` end to end as Arrow has them. */
export async function withOwnBytes(job: Job, column: Stored, packed = false): Promise<Stored> {
  const { count, distinct, sorted } = column.dictionary;
  let texts = await entriesOf(job, column.dictionary);
  if (packed && texts.chunks.some(({ stride }) => stride !== 1)) {
    texts = await copyTexts(job, count, { texts, codes: rowNumbers(job, count) });
  }
  if (column.dictionary.kind === "resident" && column.dictionary.texts === texts) return column;
  return { ...column, dictionary: { ...resident(texts, distinct), sorted } };
}

/** A column that will stay: it keeps alive little more than its rows use, in few chunks. */
export async function leanText(job: Job, given: Stored): Promise<Stored> {
  if (given.type !== "string" || given.dictionary.kind === "listed") return given;
  const column = await withoutUnusedEntries(job, given), { dictionary } = column;
  const isLean = dictionary.kind === "picked" && dictionary.source.kind === "resident" &&
    dictionary.source.count <= 4 * dictionary.count;
  return isLean ? column : await withOwnBytes(job, column);
}

/** A column whose bytes are its own, with each value once if values come four times or more. */
export async function encodeRepeats(job: Job, column: Stored): Promise<Stored> {
  const mark = job.mark(), own = await withOwnBytes(job, column);
  const numbering = await numberTexts(job, await entriesOf(job, own.dictionary));
  const repeats = 4 * numbering.count <= column.length;
  const result = await withOwnBytes(
    job,
    repeats ? renumbered(job, own, numbering, false) : own,
    true,
  );
  job.freeSince(mark, blocksOf([result]));
  return result;
}
