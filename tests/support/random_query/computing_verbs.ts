import { applyForm, randomTerm, type Term, termOf } from "./expressions.ts";
import { ANY, form, SCALAR, WHOLE } from "./forms.ts";
import type { Field } from "./frames.ts";
import { AGGREGATE_FORMS, WINDOW_FORMS } from "./group_forms.ts";
import {
  type Context,
  groupBy,
  keySql,
  namesOf,
  partition,
  pickKeys,
  quoted,
  renumbered,
  type Stage,
  type Step,
  type Verb,
} from "./stage.ts";

type Output = Term & Field;

function several(context: Context, most: number, make: () => Term | undefined): Output[] {
  return Array.from({ length: context.random.between(1, most) }, make)
    .flatMap((term) => term ? { ...term, name: context.fresh() } : []);
}

const callback = (outputs: readonly Output[]): string =>
  `(c) => ({ ${outputs.map(({ name, js }) => `${name}: ${js}`).join(", ")} })`;
const aliased = (outputs: readonly Output[]): string[] =>
  outputs.map(({ name, sql }) => `${sql} as ${name}`);

/** An output that SQL has computed in a subquery. */
const computed = (output: Output): Term => ({ ...output, sql: output.name });

function deriving(stage: Stage, { random }: Context, from: string, made: Output[]): Step {
  const replaced = random.chance(0.2) && made.length > 0 ? random.pick(stage.fields) : undefined;
  const outputs = made.map((each, i) =>
    i === 0 && replaced ? { ...each, name: replaced.name } : each
  );
  const columns = new Map(
    stage.fields.map((field) => [field.name, { ...field, ...termOf(field) }]),
  );
  for (const output of outputs) columns.set(output.name, output);
  const fields = [...columns.values()];
  return {
    js: `.derive(${callback(outputs)})`,
    sql: `select ${aliased(fields)}, o from ${from}`,
    fields,
  };
}

function filtering({ fields }: Stage, from: string, test: Term | undefined): Step | undefined {
  return test && {
    js: `.filter((c) => ${test.js})`,
    sql: `select ${namesOf(fields)}, o from ${from} where ${test.sql}`,
    fields,
  };
}

/** Aggregates and windows of the stage's groups, and SQL for a table that has them on each row. */
function perGroup(stage: Stage, context: Context, keys: Field[]): { terms: Term[]; from: string } {
  const leaves = stage.fields.map(termOf), { random } = context;
  const windows = random.chance(0.8)
    ? several(context, 2, () => applyForm(context, WINDOW_FORMS, leaves))
    : [];
  const aggregates = windows.length === 0 || random.chance(0.3)
    ? several(context, 2, () => applyForm(context, AGGREGATE_FORMS, leaves))
    : [];
  const grouped = [
    ...keys.map((key, i) => `${keySql(key)} as g${i}`),
    "count(*)",
    ...aliased(aggregates),
  ];
  const on = ["true", ...keys.map((key, i) => `${keySql(key)} is not distinct from g${i}`)];
  const columns = ["*", ...aliased(windows)].join().replaceAll("$P", partition(keys));
  return {
    terms: [...windows, ...aggregates].map(computed),
    from: `(select ${columns} from ${stage.table})
      join (select ${grouped} from ${stage.table} group by ${groups(keys)}) on ${on.join(" and ")}`,
  };
}

function groups(keys: readonly Field[]): string {
  return keys.length === 0 ? "()" : keys.map((key) => keySql(key)).join();
}

/** Now and then, arithmetic on the exact ones of `terms`. */
function combined(context: Context, terms: Term[], others: Term[]): Output[] {
  const exact = [...terms.filter(({ approximate }) => !approximate), ...others];
  const extra = context.random.chance(0.3) ? randomTerm(context, exact, ANY, 1) : undefined;
  return [...terms, ...extra ? [extra] : []].map((term) => ({ ...term, name: context.fresh() }));
}

export const derive: Verb = (stage, context) => {
  const make = () =>
    randomTerm(context, stage.fields.map(termOf), ANY, context.random.between(1, 3));
  return deriving(stage, context, stage.table, several(context, 3, make));
};

export const filter: Verb = (stage, context) =>
  filtering(stage, stage.table, randomTerm(context, stage.fields.map(termOf), ["bool"], 2));

export const groupedDerive: Verb = (stage, context) => {
  const keys = pickKeys(stage, context, 0, 2), { terms, from } = perGroup(stage, context, keys);
  if (terms.length === 0) return undefined;
  const step = deriving(stage, context, from, combined(context, terms, stage.fields.map(termOf)));
  return { ...step, js: groupBy(keys) + step.js };
};

export const groupedFilter: Verb = (stage, context) => {
  const keys = pickKeys(stage, context, 0, 2), { terms, from } = perGroup(stage, context, keys);
  const exact = terms.filter(({ approximate }) => !approximate);
  const step = filtering(stage, from, randomTerm(context, exact, ["bool"], 1));
  return step && { ...step, js: groupBy(keys) + step.js };
};

export const aggregate: Verb = (stage, context) => {
  const { random } = context, keys = pickKeys(stage, context, 0, random.pick([1, 2, 2, 6]));
  const leaves = stage.fields.map(termOf);
  const inner = several(context, 4, () => applyForm(context, AGGREGATE_FORMS, leaves));
  if (inner.length === 0) return undefined;
  const outputs = combined(context, inner.map(computed), []);
  const call = `.aggregate(${callback(outputs)})`;
  const unordered = keys.length > 0 && random.chance(0.25);
  const columns = [...keys.map((key) => `${keySql(key)} as ${key.name}`), ...aliased(inner)];
  return {
    js: groupBy(keys) + (unordered ? `.unordered()${call}.sort(${quoted(keys)})` : call),
    sql: `${renumbered([...namesOf(keys), ...aliased(outputs)], namesOf(keys))}
      from (select ${columns} from ${stage.table} group by ${groups(keys)})`,
    fields: [...keys, ...outputs],
  };
};

/** The SQL for each statistic of one column, or "null" where its kind has none. */
function statistics({ name, kind }: Field): Record<string, string> {
  const whole = kind === "bool" || WHOLE.includes(kind), count = `nullif(count(${name}), 0)`;
  const value = whole ? `rounded(${name}::hugeint)` : name;
  const sum = whole
    ? `rounded(sum(${name}::hugeint))`
    : `unfixed(sum(fixed(${name})), sum(special(${name})))`;
  const measure = (sql: string) => `${whole || kind === "float" ? sql : "null"}::double`;
  const quantiles = Object.entries({ min: 0, q25: 0.25, median: 0.5, q75: 0.75, max: 1 })
    .map(([of, p]) => [of, measure(`type7(list(${value}) filter (${name} is not null), ${p})`)]);
  return {
    name: `'${name}'`,
    present: `count(${name})`,
    missing: `count(*) - count(${name})`,
    distinct: SCALAR.includes(kind) ? `count(distinct ${name})` : "null::int",
    mean: measure(`(${sum} / ${count})`),
    ...Object.fromEntries(quantiles),
  };
}

/** All but `type` and `sd`, which reshaping.test.ts checks against a plain reference. */
export const describe: Verb = ({ table, fields }, { fresh, permit }) => {
  const rows = fields.map(statistics);
  const outputs = Object.keys(rows[0]).flatMap((of) => {
    const counts = ["present", "missing", "distinct"].includes(of);
    const allowed = permit(form(of === "name" ? "text" : counts ? "int" : "float", [], of, ""));
    return allowed ? { ...allowed, of, name: fresh(), bits: counts ? 21 : 0 } : [];
  });
  const sql = rows.map((row, i) =>
    `select ${outputs.map(({ of, name }) => `${row[of]} as ${name}`)}, ${i} as o from ${table}`
  );
  return {
    js: `.describe().rename({ ${outputs.map(({ of, name }) => `${of}: "${name}"`).join(", ")} })` +
      `.select(${quoted(outputs)})`,
    sql: sql.join(" union all "),
    fields: outputs.map(({ name, kind, bits, approximate }) => ({ name, kind, bits, approximate })),
  };
};
