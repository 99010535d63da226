import type { Field, Plan, Schema } from "../plan.ts";

/** What `describe` gives of numbers and booleans, and leaves missing for other types. */
export const MEASURES = ["mean", "sd", "min", "q25", "median", "q75", "max"] as const;

export type Measure = typeof MEASURES[number];

const SUMMARY: Schema = [
  ...["name", "type"].map((name): Field => ({ name, type: "string" })),
  ...["present", "missing", "distinct"].map((name): Field => ({ name, type: "int" })),
  ...MEASURES.map((name): Field => ({ name, type: "f64" })),
];

export function describeColumns(input: Plan): Plan {
  return Object.freeze({ kind: "describe", schema: SUMMARY, input });
}
