import { compilePattern, type Pattern } from "../../../plan/pattern/mod.ts";
import { readExact } from "../../runtime/guards.ts";
import type { Job } from "../../runtime/job.ts";
import { type DeviceTexts, longestOf } from "../../storage/device_texts.ts";
import { copyTexts, operandSizes } from "../copy.ts";
import type { Cases, Refusal, TextFunction } from "../function.ts";
import { runText, type TextKernel } from "../pieces.ts";
import { narrowTexts, type Rewrite, rewriteTexts } from "../rewrite.ts";
import { joinSurrogates } from "../splice.ts";
import { load, SET, UNSET } from "./automaton.ts";
import { EMIT_SPAN, withLongCopies } from "./long_copies.ts";
import { pieceBytesOf, searching } from "./search.ts";
import { constantTemplate, type Template, varyingTemplate } from "./templates.ts";

const LABEL = "replace a pattern";

// A piece emits its bytes that lie in no match, and the replacements of the matches that end in it.
const REWRITE = /* wgsl */ `${EMIT_SPAN}

var<private> copied: u32;

fn copy_up_to(end: u32) { emit_span(vec2u(copied, max(copied, end)), false, args.piece_bytes); }

fn matched(at: u32) {
  copy_up_to(group_span(0u).x);
  emit_replacement();
  copied = at;
}

fn rewrite(p: Piece) {
  copied = p.lo;
  search(p);
  copy_up_to(select(p.hi, slots[0] - ${SET}u, slots[1] == ${UNSET}u));
}`;

const FIND_DOLLAR = /* wgsl */ `
fn each(p: Piece) {
  for (var at = p.lo; at + 1u < min(p.hi + 1u, p.end); at++) {
    if (text_byte(at) == 0x24u) { atomicStore(&found[0], 1u); }
  }
}`;

const SKIP_REPLACEMENT = /* wgsl */ `
fn each(p: Piece) { keep(p, p.start + replacement_sizes[p.slot], p.end); }`;

async function rewriteMatches(
  job: Job,
  texts: () => Promise<DeviceTexts>,
  pattern: Pattern,
  template: Template,
  inputs: Pick<TextKernel, "params" | "vectors"> = {},
): Promise<DeviceTexts | Refusal> {
  const finder = pattern.finder(template.groups, "every");
  if (finder.kind === "refusal") return finder;
  const size = pieceBytesOf(job, finder, 2 + template.turns);
  if (size === undefined) {
    return { reason: "its replacement has too many parts for a software adapter" };
  }
  const loaded = load(job, finder, template.words), code = REWRITE + template.code;
  return await rewriteTexts(job, await texts(), (pieces): Rewrite => {
    const listing = (region = job.allocate(4)): TextKernel["buffers"] => {
      return { copies: { region, access: "atomic" } };
    };
    const kernel = { label: LABEL, code, ...inputs, buffers: listing() };
    const searcher = searching(job, pieces, loaded, kernel);
    if (!template.copiesLong(pieces.chunk.longest, size)) return searcher;
    const sources = { text: pieces.chunk.bytes, tables: loaded.tables };
    return {
      ...searcher,
      fill: (target, run) => withLongCopies(job, target, sources, (copies) => run(listing(copies))),
    };
  }, size);
}

/** Replaces every match in `texts` by the constant `by`. */
export function replaceMatches(
  job: Job,
  texts: () => Promise<DeviceTexts>,
  pattern: Pattern,
  by: string,
): Promise<DeviceTexts | Refusal> {
  return rewriteMatches(job, texts, pattern, constantTemplate(by, pattern.names));
}

/** Each entry is copied after its replacement, so that one binding holds both. */
async function replaceByColumn(
  job: Job,
  cases: Cases,
  pattern: Pattern,
): Promise<DeviceTexts | Refusal> {
  const by = await cases.text(1), region = job.zeroed(4);
  runText(job, by.texts, {
    label: LABEL,
    code: FIND_DOLLAR,
    buffers: { found: { region, access: "atomic" } },
  });
  const [hasPatterns] = await readExact(job, region);
  const template = varyingTemplate(longestOf(by.texts), hasPatterns ? pattern.names : undefined);
  const vectors = { replacement_sizes: { vector: operandSizes(job, by, cases.count) } };
  const texts = async (): Promise<DeviceTexts> => {
    const both = await copyTexts(job, cases.count, by, await cases.text(0));
    return await narrowTexts(job, both, () => ({ label: LABEL, code: SKIP_REPLACEMENT, vectors }));
  };
  const params = { has_patterns: hasPatterns };
  return await rewriteMatches(job, texts, pattern, template, { params, vectors });
}

export const replacePattern: TextFunction = async (job, { args: [, by], options }, cases) => {
  const pattern = await compilePattern(options.pattern!);
  const texts = by.kind === "literal"
    ? await replaceMatches(job, () => cases.subject(), pattern, by.value as string ?? "")
    : await replaceByColumn(job, cases, pattern);
  return "reason" in texts ? texts : { values: await joinSurrogates(job, texts) };
};
