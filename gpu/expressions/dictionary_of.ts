import { partsOf, type UnionType } from "../../columns/types.ts";
import { type Expr, operandsOf } from "../../plan/expr.ts";
import { type Dictionary, listed, mergeDictionaries, NO_TEXT } from "../storage/dictionaries.ts";
import { holdsText } from "../storage/layout.ts";
import { isLeaf } from "../storage/stored.ts";
import { bottomUp } from "./bottom_up.ts";
import { isGathered } from "./gathered.ts";
import { isPrecomputed } from "./precomputed.ts";

const known = new WeakMap<Expr, Dictionary>();

/** The dictionary that the codes in a value of `expr` refer to. */
export function dictionaryOf(expr: Expr): Dictionary {
  if (!holdsText(expr.type)) return NO_TEXT;
  if (isLeaf(expr)) return expr.stored.dictionary;
  const done = (node: Expr): boolean => !holdsText(node.type) || isLeaf(node) || known.has(node);
  bottomUp(expr, done, (node) => known.set(node, find(node)));
  return known.get(expr)!;
}

function find(expr: Expr): Dictionary {
  if (isGathered(expr)) return expr.source.dictionary;
  if (isPrecomputed(expr)) return dictionaryOf(expr.args[0]);
  if (expr.kind === "literal") {
    return expr.value === null ? NO_TEXT : listed([expr.value as string]);
  }
  if (expr.kind === "call" && expr.op === "pick") return listed(expr.options.values as string[]);
  if (expr.kind === "call" && expr.op === "tag") {
    return listed(partsOf(expr.args[0].type as UnionType).map(([tag]) => tag));
  }
  const sources = expr.kind === "match" ? expr.arms.map(({ value }) => value) : operandsOf(expr);
  return mergeDictionaries(sources.map(dictionaryOf));
}
