import type { Expr } from "../expr.ts";
import type { Field, Plan } from "../plan.ts";
import { convert, unifiedType } from "../typing/convert.ts";
import { BLANK, isBlank } from "../typing/literals.ts";
import { projectNode } from "./nodes.ts";
import { indexOf, valueOf } from "./schema.ts";

/** Every column of any frame, in order of first appearance, in a type that holds it in all. */
function mergedSchema(frames: readonly Plan[]): Field[] {
  const values = new Map<string, Expr[]>();
  for (const { schema } of frames) {
    for (const field of schema) {
      if (!values.has(field.name)) values.set(field.name, []);
      values.get(field.name)!.push(valueOf(field));
    }
  }
  return Array.from(values, ([name, exprs]) => {
    const type = unifiedType("concatenate", exprs);
    return exprs.every(isBlank) ? { name, type, blank: true } : { name, type };
  });
}

export function concatRows(frames: readonly Plan[]): Plan {
  if (frames.length === 1) return frames[0];
  const schema = mergedSchema(frames);
  const [first, ...rest] = frames.map((frame) => {
    const index = indexOf(frame.schema);
    const columns = schema.map(({ name, type, blank }) => {
      const field = index.get(name);
      const value = field ? valueOf({ ...field, blank: field.blank && !blank }) : BLANK;
      return { name, expr: convert("concatenate", value, type) };
    });
    return projectNode(frame, columns);
  });
  // Appending in a loop makes one wide node, not a deep chain.
  const inputs = [...first.kind === "concat" ? first.inputs : [first], ...rest];
  return Object.freeze({ kind: "concat", schema, inputs });
}
