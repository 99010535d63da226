import { compilePattern } from "../../../plan/pattern/mod.ts";
import { DONE, END } from "../../../plan/pattern/tables.ts";
import { allocateVector, zeroedVector } from "../../storage/vector.ts";
import type { TextFunction } from "../function.ts";
import { piecesOf, runPieces } from "../pieces.ts";
import { load, MOST_PIECE_BYTES, SCAN } from "./automaton.ts";
import { CUT_SCAN, CUT_WORD, statesAtCuts } from "./cuts.ts";
import { searchTexts } from "./search.ts";

const LABEL = "match a pattern";

const TEST = /* wgsl */ `${SCAN}${CUT_WORD}
fn each(p: Piece) {
  if (p.hi != p.end) { return; }
  var state = args.scan_start;
  if (p.lo != p.start) { state = cuts[cut_word(p.lo / args.piece_bytes, ${CUT_SCAN}u)]; }
  values[p.slot] = u32(scan_step(scan_forward(state, p.lo, p.hi), ${END}u) == ${DONE}u);
}`;

const FIND = /* wgsl */ `
fn found() { values[piece.slot] = 1u; }`;

export const matches: TextFunction = async (job, { options }, cases) => {
  const automaton = (await compilePattern(options.pattern!)).tester();
  if (automaton.kind === "refusal") return automaton;
  const texts = await cases.subject();
  const vector = (automaton.kind === "finder" ? zeroedVector : allocateVector)(job, cases.count);
  const vectors = { values: { vector, access: "write" } } as const;
  if (automaton.kind === "finder") {
    searchTexts(job, texts, load(job, automaton), { label: LABEL, code: FIND, vectors });
    return { values: vector };
  }
  const loaded = load(job, automaton), { params, tables } = loaded;
  for (const chunk of texts.chunks) {
    const mark = job.mark(), pieces = piecesOf(job, chunk, MOST_PIECE_BYTES);
    const cuts = statesAtCuts(job, pieces, loaded);
    const buffers = { tables: { region: tables }, cuts: { region: cuts } };
    runPieces(job, pieces, { label: LABEL, code: TEST, params, buffers, vectors });
    job.freeSince(mark);
  }
  return { values: vector };
};
