/**
 * Sorts and groups by short text as by a few numbers. That takes one pass, where giving text the codes
 * that those steps need takes dozens, and several readbacks.
 */

import { columnExpr, type Expr } from "../../plan/expr.ts";
import type { AggregateNode, Plan, SortNode, TopKNode } from "../../plan/plan.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { namer } from "../../plan/verbs/schema.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { runKernel } from "../passes/kernel.ts";
import { compact, type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { type DeviceTexts, longestOf } from "../storage/device_texts.ts";
import { allocateVectors, whole, type Width } from "../storage/vector.ts";
import { isLeaf, leaf, storedOf } from "../storage/stored.ts";
import { codesOf, unpicked } from "../text/columns.ts";
import { lacks } from "../text/keys.ts";
import { byteReader, LOW_BYTES } from "../wgsl/bytes.ts";

const LONGEST = 31;
/** So few rows cost less than the readback that would narrow their words. */
const FEW_ROWS = 2 ** 15;
const MOST_ROWS = 2 ** 20;

// The bytes in order from the top of the first word, then zeros, and last of all the size.
const SPELL = /* wgsl */ `${LOW_BYTES}${byteReader("bytes")}

fn run(row: u32) {
  let entry = codes[row] - args.first;
  if (entry >= args.count) { return; }
  let start = spans[args.stride * entry];
  let size = spans[args.stride * entry + 1u] - start;
  for (var i = 0u; i < args.length; i++) {
    let four = bytes_word(start - args.base + min(4u * i, size)) & low_bytes(size - min(4u * i, size));
    let swapped = (four << 24u) | ((four & 0xff00u) << 8u) | ((four >> 8u) & 0xff00u) | (four >> 24u);
    words[i * args.step + row] = swapped | select(0u, size, i + 1u == args.length);
  }
}`;

function shortTextsOf(expr: Expr): DeviceTexts | undefined {
  const dictionary = dictionaryOf(expr);
  const source = dictionary.kind === "picked" ? dictionary.source : dictionary;
  return source.kind === "resident" && longestOf(source.texts) <= LONGEST
    ? source.texts
    : undefined;
}

/** Numbers that compare, one after another, as the text of `expr` does. */
function wordsOf(job: Job, rows: Rows, expr: Expr): Expr[] {
  const [column] = storeColumns(job, rows.count, [expr], rows), texts = shortTextsOf(expr)!;
  const length = (longestOf(texts) >> 2) + 1, codes = whole(codesOf(job, unpicked(job, column)));
  const vectors = allocateVectors(job, rows.count, Array<Width>(length).fill(4)),
    one = whole(vectors[0]);
  const region = { ...one, bytes: length * one.bytes };
  job.runtime.recorder.clear(region);
  for (const { first, count, bytes, spans, stride, base } of texts.chunks) {
    runKernel(job, {
      label: "spell short text as numbers",
      code: SPELL,
      params: { length, step: one.bytes / 4, first, count, stride, base },
      buffers: {
        codes: { region: codes },
        bytes: { region: bytes },
        spans: { region: spans },
        words: { region, access: "write" },
      },
    }, rows.count);
  }
  return vectors.map((vector, i) => {
    const statistics = new Map([["", {
      min: 0n,
      max: 0xffffffffn,
      measured: rows.count <= FEW_ROWS || !job.mayRead,
    }]]);
    const selectors = i === 0 ? column.selectors : undefined;
    return leaf(storedOf("u32", rows.count, { payload: [vector], selectors, statistics }));
  });
}

function keysOf(node: Plan): readonly string[] {
  if (node.kind === "aggregate") return node.keys;
  const sorts = node.kind === "sort" || node.kind === "topK" && node.keys.length === 0;
  return sorts ? node.by.map(({ name }) => name) : [];
}

/** The step and its input, with short text keys as numbers. Its result then has those columns too. */
export async function withShortText<Node extends Plan>(
  job: Job,
  node: Node,
  input: Rows,
): Promise<[Node, Rows]> {
  const need = node.kind === "aggregate" && !node.ordered ? "distinct" : "sorted";
  const names = keysOf(node).filter((name) => {
    const expr = input.columns.get(name)!;
    if (!lacks(expr, need) || shortTextsOf(expr) === undefined) return false;
    // Many rows over few entries are better served by putting the entries in order.
    return !isLeaf(expr) || input.count <= Math.max(FEW_ROWS, dictionaryOf(expr).count);
  });
  if (names.length === 0) return [node, input];
  const most = Math.min(MOST_ROWS, job.capabilities.bindingBytes / 64);
  const rows = await compact(job, input, most);
  if (rows.count > most) return [node, rows];

  const columns = new Map(rows.columns), spelt = new Map<string, string[]>();
  const fresh = namer((name) => columns.has(name) || node.schema.some((of) => of.name === name));
  for (const name of new Set(names)) {
    const words = wordsOf(job, rows, columns.get(name)!).map((word) =>
      [fresh(name), word] as const
    );
    for (const [own, word] of words) columns.set(own, word);
    spelt.set(name, words.map(([own]) => own));
  }
  const step = node as AggregateNode | SortNode | TopKNode;
  const firsts = [...spelt.keys()].map((name) => (
    {
      name,
      expr: aggregateExpr("first", "string", [columnExpr(name, "string")], { keepMissing: true }),
    }
  ));
  const changes = step.kind === "aggregate"
    ? {
      keys: step.keys.flatMap((name) => spelt.get(name) ?? name),
      columns: [...firsts, ...step.columns],
    }
    : {
      by: step.by.flatMap((key) => spelt.get(key.name)?.map((name) => ({ ...key, name })) ?? key),
    };
  return [{ ...node, ...changes }, { ...rows, columns }];
}
