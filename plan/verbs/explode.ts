import { quote } from "../../columns/show_value.ts";
import { formatType, isList } from "../../columns/types.ts";
import type { Plan } from "../plan.ts";
import { checkText } from "../typing/arguments.ts";
import { fieldOf } from "./schema.ts";

export function explodeRows(input: Plan, given: unknown): Plan {
  const action = "use explode", name = checkText(action, "a column's name", given);
  const { type, blank } = fieldOf(input.schema, name, action);
  if (blank) return input;
  if (!isList(type)) {
    const advice = type === "string" ? ". Make lists of text with split" : "";
    throw new TypeError(
      `Cannot ${action}: ${quote(name)} is ${formatType(type)}, not a list${advice}`,
    );
  }
  const schema = input.schema.map((field) =>
    field.name === name ? { name, type: type.list } : field
  );
  return Object.freeze({ kind: "explode", schema, input, name });
}
