import { partsOf, type StructType, type UnionType } from "../../columns/types.ts";
import type { NestedOp } from "../../plan/operators.ts";
import type { Rule } from "./rule.ts";
import { constant, fieldName, storedFields } from "./storage.ts";
import { apply, fn, partOf, strict, type Term } from "./terms.ts";

/** The number of the member that a union holds. */
export const memberOf = (union: Term): Term => partOf(union, fieldName(0));

/** A stored struct or union. A field that `values` leaves out is missing. */
export function build(
  type: StructType | UnionType,
  values: ReadonlyMap<number, Term>,
): Term {
  const fields = storedFields(type).flatMap((part, i) => [
    fieldName(i),
    values.get(i) ?? constant(null, part),
  ]);
  return apply("named_struct", fields);
}

export const NESTED_RULES: Record<NestedOp, Rule> = {
  tag: ([union], { call }) => {
    const tags = partsOf(call.args[0].type as UnionType).map(([tag]) => tag);
    return fn("get", apply("array", tags), memberOf(union));
  },
  is: ([union], { call }) => fn("==", memberOf(union), call.options.index!),
  as: ([union], { call }) => partOf(union, fieldName(call.options.index! + 1)),
  field: ([struct], { call }) => partOf(struct, fieldName(call.options.index!)),
  get: ([list], { call }) => partOf(list, call.options.index!),
  struct: (args, { call }) => build(call.type as StructType, new Map(args.entries())),
  tagged: ([value], { call: { type, options: { index } } }) => {
    const fields = new Map([[0, constant(index!, "i8")], [index! + 1, value]]);
    return strict([value], build(type as UnionType, fields));
  },
};
