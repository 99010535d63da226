import { SCALAR } from "./forms.ts";
import type { Field } from "./frames.ts";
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
  type Verb,
} from "./stage.ts";

export const select: Verb = ({ table, fields: all }, { random, fresh }) => {
  if (all.length < 3) return undefined;
  const picked = random.sample(all, random.between(2, all.length - 1));
  const rest = all.filter((field) => !picked.includes(field)), name = fresh();
  const [js, fields, sources] = random.pick<[string, readonly Field[], readonly Field[]]>([
    [`.select(${quoted(picked)})`, picked, picked],
    [`.drop(${quoted(rest)})`, ...Array(2).fill(all.filter((f) => picked.includes(f))) as [[], []]],
    [
      `.rename({ ${rest[0].name}: "${name}" })`,
      all.map((field) => field === rest[0] ? { ...field, name } : field),
      all,
    ],
  ]);
  const columns = fields.map((field, i) => `${sources[i].name} as ${field.name}`);
  return { js, sql: `select ${columns}, o from ${table}`, fields };
};

export const dropMissing: Verb = ({ table, fields }, { random }) => {
  const named = random.sample(fields, random.between(0, 2));
  const tests = (named.length > 0 ? named : fields).map(({ name }) => `${name} is not null`);
  const sql = `from ${table} where ${tests.join(" and ")}`;
  return { js: `.dropMissing(${quoted(named)})`, sql, fields };
};

function firstOfEach(table: string, keys: readonly Field[]): string {
  return `from ${table} where o in (select min(o) from ${table} group by ${
    keys.map((k) => keySql(k))
  })`;
}

export const distinct: Verb = ({ table, fields }, { random }) => {
  const named = random.sample(fields, random.pick([0, 1, 1, 2, 3]));
  const sql = firstOfEach(table, named.length > 0 ? named : fields);
  return { js: `.distinct(${quoted(named)})`, sql, fields };
};

function ordering(stage: Stage, context: Context): { js: string; sql: string[] } {
  const keys = pickKeys(stage, context, 1, 3).map((key) => ({
    key,
    down: context.random.chance(0.4),
  }));
  return {
    js: keys.map(({ key, down }) => down ? `desc("${key.name}")` : `"${key.name}"`).join(", "),
    sql: [...keys.map(({ key, down }) => `${keySql(key)}${down ? " desc" : ""}`), "o"],
  };
}

export const sort: Verb = (stage, context) => {
  const { table, fields } = stage, by = ordering(stage, context);
  if (by.js === "") return undefined;
  const sorted = `${renumbered(namesOf(fields), by.sql)} from ${table}`;
  if (context.random.chance(0.7)) return { js: `.sort(${by.js})`, sql: sorted, fields };
  const count = context.random.pick([1, 10, 300, 5000]);
  return {
    js: `.sort(${by.js}).head(${count})`,
    sql: `from (${sorted}) where o < ${count}`,
    fields,
  };
};

export const topK: Verb = (stage, context) => {
  const { table, fields } = stage, keys = pickKeys(stage, context, 0, 2);
  const by = ordering(stage, context), count = context.random.pick([1, 2, 2, 5, 100]);
  if (by.js === "") return undefined;
  return {
    js: `${groupBy(keys)}.topK(${count}, ${by.js})`,
    sql: `${renumbered(namesOf(fields), [...keys.map((key) => keySql(key)), ...by.sql])} from
      (from ${table} qualify row_number() over (${
      partition(keys)
    } order by ${by.sql}) <= ${count})`,
    fields,
  };
};

export const slice: Verb = ({ table, fields, rows }, { random }) => {
  const from = random.between(0, rows >> 1), to = random.between(rows >> 1, rows + 3);
  const [js, start, end] = random.pick<[string, number, number]>([
    [`.head(${to})`, 0, to],
    [`.slice(${from}, ${to})`, from, to],
    [`.slice(${from})`, from, rows],
    [`.slice(${-1 - to}, -1)`, rows - 1 - to, rows - 1],
  ]);
  const numbered = `${renumbered(namesOf(fields), ["o"])} from ${table}`;
  return { js, sql: `from (${numbered}) where o >= ${start} and o < ${end}`, fields };
};

/** The second frame, or a part of the stage itself, which makes a plan with a shared node. */
function partner(stage: Stage, { random, other }: Context): Stage {
  if (random.chance(0.75)) return other;
  const rows = Math.ceil(stage.rows / 2), table = `(from ${stage.table} order by o limit ${rows})`;
  return { ...stage, js: `q.head(${rows})`, table, rows };
}

function widest(a: Field, b: Field | undefined): Field {
  return { ...a, bits: Math.max(a.bits, b?.bits ?? 0) };
}

const JOINS = ["inner", "left", "right", "full", "semi", "anti"];

export const join: Verb = (left, context) => {
  const { random } = context, how = random.pick(JOINS);
  let right = partner(left, context);
  const candidates = left.fields.filter(({ kind }) => SCALAR.includes(kind))
    .flatMap((a) => right.fields.filter((b) => b.kind === a.kind).map((b) => [a, b]));
  const namesakes = candidates.filter(([a, b]) => a.name === b.name);
  const pairs = namesakes.length > 0 && random.chance(0.85)
    ? random.sample(namesakes, random.pick([1, 1, 1, 2, 3]))
    : random.sample(candidates, 1);
  if (pairs.length === 0) return undefined;
  const rightKeys = pairs.map(([, key]) => key), filters = how === "semi" || how === "anti";
  let options = `on: { ${
    pairs.map(([a, b]) => `${a.name}: "${b.name}"`).join(", ")
  } }, how: "${how}"`;
  if (left.rows * right.rows > 500_000) {
    // At most two rows for each key keep the result in proportion.
    const keys = quoted(rightKeys), count = random.between(1, 2);
    const table = `(from ${right.table} where o in (select o from ${right.table}
      qualify row_number() over (${partition(rightKeys)} order by o) <= ${count}))`;
    const verb = count > 1
      ? `groupBy(${keys}).filter(() => rowNumber().lt(2))`
      : `distinct(${keys})`;
    right = { ...right, table, js: `${right.js}.${verb}` };
    if (count === 1) options += ', relationship: "many-to-one"';
  }

  const suffix = `_${context.fresh()}`,
    js = `.join(${right.js}, { ${options}, suffix: "${suffix}" })`;
  const on = pairs.map(([a, b]) => `${keySql(a, "l")} = ${keySql(b, "r")}`).join(" and ");
  const from = `from ${left.table} l ${how} join ${right.table} r on ${on}`;
  if (filters) return { js, sql: `select l.* ${from}`, fields: left.fields };
  const columns = left.fields.map((field) => {
    const key = pairs.find(([a]) => a === field)?.[1], own = `l.${field.name}`;
    if (key === undefined || how === "inner" || how === "left") return { ...field, sql: own };
    const sql = how === "right" ? `r.${key.name}` : `coalesce(${own}, r.${key.name})`;
    return { ...widest(field, key), sql };
  });
  for (const field of right.fields.filter((field) => !rightKeys.includes(field))) {
    const name = field.name + (namesOf(left.fields).includes(field.name) ? suffix : "");
    columns.push({ ...field, name, sql: `r.${field.name}` });
  }
  const list = columns.map(({ name, sql }) => `${sql} as ${name}`);
  return { js, sql: `${renumbered(list, ["l.o", "r.o"])} ${from}`, fields: columns };
};

export const concat: Verb = (top, context) => {
  const bottom = partner(top, context), fields = new Map<string, Field>();
  for (const field of [...top.fields, ...bottom.fields]) {
    if ((fields.get(field.name) ?? field).kind !== field.kind) return undefined;
    fields.set(field.name, widest(field, fields.get(field.name)));
  }
  return {
    js: `.concat(${bottom.js})`,
    sql: `${
      renumbered([...fields.keys()], ["part", "o"])
    } from (select *, 0 as part from ${top.table}
      union all by name select *, 1 as part from ${bottom.table})`,
    fields: [...fields.values()],
  };
};

export const pivotLonger: Verb = ({ table, fields }, { random, fresh }) => {
  const { kind } = random.pick(fields), name = fresh(), value = fresh();
  const picked = random.sample(fields.filter((field) => field.kind === kind), 3);
  const others = fields.filter((field) => !picked.includes(field));
  const parts = picked.map((field, i) =>
    `select ${[...namesOf(others), "o"]}, ${i} as part, '${field.name}' as ${name},
      ${field.name} as ${value} from ${table}`
  );
  return {
    js: `.pivotLonger([${quoted(picked)}], { namesTo: "${name}", valuesTo: "${value}" })`,
    sql: `${renumbered([...namesOf(others), name, value], ["o", "part"])}
      from (${parts.join(" union all ")})`,
    fields: [...others, { name, kind: "text", bits: 0 }, { ...picked.reduce(widest), name: value }],
  };
};
