import { CapacityError } from "../../plan/engine.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { NO_ROW, type Vector } from "../storage/vector.ts";

/** Keys as words. A row whose byte in `valid` is 0 equals no other. */
export interface HashKeys {
  readonly count: number;
  readonly words: readonly Vector[];
  readonly valid?: Vector;
}

/** With the table and the result, as many words as core WebGPU's bindings leave room for. */
const WORDS_AT_ONCE = 3;
/** Only a table that fills a binding is over half full. */
const MOST_LOAD = 0.9;
const CACHED_SLOTS = 2 ** 22;

export const HASH_MIX: string = /* wgsl */ `
fn hash_mix(a: u32) -> u32 {
  let b = (a ^ (a >> 16u)) * 0x7feb352du;
  let c = (b ^ (b >> 15u)) * 0x846ca68bu;
  return c ^ (c >> 16u);
}`;

interface Table {
  /** For each slot, 0 or one more than a row of `words`. */
  readonly slots: Region;
  readonly size: number;
  readonly words: readonly Vector[];
  /** Chosen at random, so that no file can hold keys that always collide. No result depends on it. */
  readonly seed: number;
}

function search(job: Job, table: Table, keys: HashKeys, inserts: boolean): Vector {
  const pass = new RowPass(job, `hash table: ${inserts ? "insert" : "look up"}`, keys.count);
  const own = keys.words.map((word) =>
    inserts ? pass.let(pass.readAt(word, "row")) : pass.read(word)
  );
  const hash = own.reduce((mixed, word) => `hash_mix(${mixed} ^ ${word})`, pass.param(table.seed));
  const size = pass.param(table.size);
  const slot = `${pass.array(table.slots, inserts ? "atomic" : "read")}[slot]`;
  const equal = table.words.map((word, i) => `${pass.readAt(word, "held - 1u")} == ${own[i]}`);
  const claim = `let claim = atomicCompareExchangeWeak(&${slot}, 0u, row + 1u);
      if (claim.exchanged) { found = row; break; }
      continue;`;
  pass.declarations.push(HASH_MIX);
  pass.do(`var found = ${NO_ROW};
  var slot = u32_mul_wide(${hash}, ${size}).y;
  while (${keys.valid ? `${pass.read(keys.valid)} != 0u` : "true"}) {
    let held = ${inserts ? `atomicLoad(&${slot})` : slot};
    if (held == 0u) {
      ${inserts ? claim : "break;"}
    }
    if (${equal.join(" && ")}) { found = held - 1u; break; }
    slot = select(slot + 1u, 0u, slot + 1u == ${size});
  }`);
  const found = pass.emit("found");
  runPass(pass);
  return found;
}

/**
 * For each row of `build`, one row of it with the same key, the same for all that share it; and for
 * each row of `probe`, that row or `NO_ROW`. The table has more slots than rows, so it never fills.
 */
export function matchRows(job: Job, build: HashKeys, probe?: HashKeys): [Vector, Vector?] {
  const most = job.capabilities.bindingBytes / 4;
  if (build.count > MOST_LOAD * most) {
    throw new CapacityError(
      `Cannot hash more than ${
        Math.floor(MOST_LOAD * most).toLocaleString("en-US")
      } rows of sparse keys on ` +
        `this GPU: the table must fit in one binding. Filter first, or use engine: "cpu"`,
    );
  }
  // A key that is absent is searched for up to an empty slot, so many look-ups repay an emptier table.
  const roomy = Math.min(8 * build.count, (probe?.count ?? 0) >> 3, CACHED_SLOTS);
  const size = Math.min(Math.max(2 * build.count, roomy) + 16, most);
  const now = (keys: HashKeys): HashKeys => ({
    ...keys,
    words: keys.words.slice(0, WORDS_AT_ONCE),
  });
  const seed = Math.random() * 2 ** 32;
  const table = { slots: job.zeroed(4 * size), size, words: now(build).words, seed };
  const built = search(job, table, now(build), true);
  const probed = probe && search(job, table, now(probe), false);
  if (build.words.length <= WORDS_AT_ONCE) return [built, probed];
  // The matched row stands for the words so far.
  const rest = (keys: HashKeys, matched: Vector): HashKeys => {
    return { ...keys, words: [matched, ...keys.words.slice(WORDS_AT_ONCE)] };
  };
  return matchRows(job, rest(build, built), probe && rest(probe, probed!));
}
