// A question as a query, and as the code that makes the same query.

import { count, type Expr, type Frame } from "@lacuna/lacuna";
import type { Field, Filter, Question } from "./messages.ts";

interface Step {
  readonly code: string;
  apply(frame: Frame): Frame;
}

const quote = JSON.stringify;

/** The method is chosen at run time, so the library checks its types and the compiler cannot. */
function call(column: Expr, method: keyof Expr, operands: unknown[] = []): Expr {
  return Reflect.apply(column[method] as () => Expr, column, operands);
}

function isPlain(name: string): boolean {
  return /^[a-z]\w*$/i.test(name);
}

function columnCode(name: string): string {
  return isPlain(name) ? `c.${name}` : `c[${quote(name)}]`;
}

/** Text stands for itself beside text, dates and times, and the library checks it. */
function operandOf({ column, test, value }: Filter, { type, numeric }: Field): unknown[] {
  if (test === "isMissing" || test === "isPresent") return [];
  const refuse = (wanted: string): never => {
    throw new TypeError(`Cannot filter ${quote(column)}: ${quote(value)} is not ${wanted}`);
  };
  if (type === "bool") {
    return /^(true|false)$/i.test(value) ? [/^t/i.test(value)] : refuse("true or false");
  }
  if (!numeric && type !== "duration") return [value];
  if (/^[iu]64$/.test(type) && /^-?\d+$/.test(value)) return [BigInt(value)];
  return value.trim() !== "" && Number.isFinite(+value) ? [+value] : refuse("a number");
}

function filterStep(filter: Filter, fields: readonly Field[]): Step {
  const { column, test } = filter;
  const operands = operandOf(filter, fields.find(({ name }) => name === column)!);
  const written = operands.map((it) => typeof it === "bigint" ? `${it}n` : quote(it));
  return {
    code: `.filter((c) => ${columnCode(column)}.${test}(${written}))`,
    apply: (frame) => frame.filter((c) => call(c[column], test, operands)),
  };
}

function summaryStep({ keys, measures }: Question): Step {
  const taken = new Set(keys), distinctKeys = [...taken];
  const unused = (name: string): string => {
    while (taken.has(name)) name += "_";
    taken.add(name);
    return name;
  };
  const n = unused("n");
  const named = measures.map((it) => ({ ...it, name: unused(`${it.aggregate}_${it.column}`) }));
  const lines = named.map(({ name, column, aggregate }) =>
    `    ${isPlain(name) ? name : quote(name)}: ${columnCode(column)}.${aggregate}(),\n`
  );
  const grouping = `.groupBy(${distinctKeys.map((key) => quote(key)).join(", ")})\n  `;
  const values = (c: Record<string, Expr>): Record<string, Expr> =>
    Object.fromEntries([
      [n, count()],
      ...named.map((it) => [it.name, call(c[it.column], it.aggregate)]),
    ]);
  return {
    code: `${keys.length > 0 ? grouping : ""}.aggregate((c) => ({\n    ${n}: count(),\n${
      lines.join("")
    }  }))`,
    apply: (frame) =>
      keys.length > 0 ? frame.groupBy(...distinctKeys).aggregate(values) : frame.aggregate(values),
  };
}

/** `reader` names the function that read `fileName` into `frame`. */
export function queryOf(
  question: Question,
  { frame, fields, reader, fileName }: {
    frame: Frame;
    fields: readonly Field[];
    reader: string;
    fileName: string;
  },
): { query: Frame; code: string; summarises: boolean } {
  const steps = question.filters.map((filter) => filterStep(filter, fields));
  const summarises = question.keys.length + question.measures.length > 0;
  if (summarises) steps.push(summaryStep(question));
  const options = question.engine === "auto" ? "" : `{ engine: "${question.engine}" }`;
  const code = [
    `import { ${summarises ? "count, " : ""}${reader} } from "@lacuna/lacuna";\n`,
    `const data = await ${reader}(${quote(fileName)});`,
    "const result = await data",
    ...steps.map((step) => `  ${step.code}`),
    `  .collect(${options});`,
    "console.log(result);\n",
  ].join("\n");
  return { query: steps.reduce((query, step) => step.apply(query), frame), code, summarises };
}
