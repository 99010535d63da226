import { Evaluator } from "../expressions/evaluator.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import { allocateVector, keepingVector, type Vector, whole } from "../storage/vector.ts";
import { type RadixShaders, radixShaders } from "../wgsl/radix_sort.ts";
import { gatherVector, picksOf } from "./gather.ts";
import { type Key, type KeyCode, keyCodes, packedWords } from "./key_codes.ts";
import type { Filtered } from "./measure.ts";
import { rankRows, suitsRanking } from "./rank_sort.ts";
import { prefixSums } from "./scan.ts";

/** For each row, an unsigned number of `bits` bits that orders as its keys do. */
export interface PackedKeys {
  readonly count: number;
  readonly bits: number;
  /** Lowest first. */
  readonly words: readonly Vector[];
  /** If there were filters, a byte that is 0 for each row that failed them. Sorting ignores it. */
  readonly valid?: Vector;
}

const MOST_GROUPS = 2048;
/** Tiles for one workgroup on a software adapter, whose loops must stay short. */
const SOFTWARE_TILES = 16;
const shadersByRoom = new Map<number, RadixShaders>();

export function packCodes(
  job: Job,
  { count, filters }: Filtered,
  keys: readonly Key[],
  codes: readonly KeyCode[],
): PackedKeys {
  const pass = new RowPass(job, "pack keys", count), evaluator = new Evaluator(pass, filters);
  const values = keys.map(({ expr }) => evaluator.use(expr));
  const words = packedWords(pass, codes, values).map((word) => pass.emit(word));
  const valid = filters.length > 0 ? pass.emit("1u", 1) : undefined;
  runPass(pass);
  return { count, bits: codes.reduce((sum, { bits }) => sum + bits, 0), words, valid };
}

export async function packKeys(job: Job, count: number, keys: readonly Key[]): Promise<PackedKeys> {
  const rows = { count, filters: [] };
  return packCodes(job, rows, keys, await keyCodes(job, rows, keys));
}

/** The keys of some rows. */
export function pickKeys(job: Job, keys: PackedKeys, rows: Vector, count: number): PackedKeys {
  const words = keys.words.map((word) => gatherVector(job, word, picksOf(rows, count)));
  return { count, bits: keys.bits, words };
}

/** The rows in order of their keys, or at least the first `wanted`; equal keys stay in row order. */
export function sortedOrder(
  job: Job,
  { count, bits, words }: PackedKeys,
  wanted: number = count,
): Vector {
  if (bits === 0 || count <= 1) return computeVector(job, "number the rows", count, () => "row");
  if (suitsRanking(job, count, wanted, words.length)) return rankRows(job, count, words, wanted);
  const { software, workgroupWords } = job.capabilities;
  const room = Math.min(workgroupWords, software ? 4096 : Infinity);
  if (!shadersByRoom.has(room)) shadersByRoom.set(room, radixShaders(room));
  const shaders = shadersByRoom.get(room)!, { items } = shaders;
  const tiles = Math.ceil(count / 256 / items);
  const tilesEach = software ? SOFTWARE_TILES : Math.ceil(tiles / MOST_GROUPS);
  const groups = Math.ceil(tiles / tilesEach);

  return keepingVector(job, () => {
    const places = allocateVector(job, 256 * groups);
    let [order, spare] = [allocateVector(job, count), allocateVector(job, count)];
    const spareKeys = bits > 8 ? [allocateVector(job, count), allocateVector(job, count)] : [];
    const unused = bits > 8 ? undefined : allocateVector(job, 1);
    let keys = words[0], mark = job.mark();
    for (let bit = 0; bit < bits; bit += 8) {
      if (bit % 32 === 0 && bit > 0) {
        job.freeSince(mark);
        mark = job.mark();
        keys = gatherVector(job, words[bit / 32], picksOf(order, count));
      }
      const moved = unused ?? spareKeys[bit / 8 & 1], needed = bit + 8 < bits && bit % 32 < 24;
      const params = [count, tilesEach * 256 * items, groups, bit % 32, +(bit === 0), +needed];
      const run = (label: string, code: string, reads: Vector[], writes: Vector[]): void => {
        const bindings = [...reads, ...writes].map((vector, i) => {
          return { region: whole(vector), writes: i >= reads.length };
        });
        job.dispatch({ label, code, params, bindings, groups, work: count });
      };
      run("radix sort: count digits", shaders.count, [keys], [places]);
      prefixSums(job, places, 256 * groups);
      run("radix sort: move", shaders.move, [keys, order, places], [moved, spare]);
      [keys, order, spare] = [moved, spare, order];
    }
    return order;
  });
}
