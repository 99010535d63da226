// Compiled with the tests, and never run. Each marked line must fail, and no other.
import { z } from "zod";
import {
  column,
  type Columns,
  corr,
  count,
  type DataFrame,
  desc,
  type Expr,
  type Frame,
  fromColumns,
  fromRows,
  type GpuFrame,
  greatest,
  lit,
  type Query,
  readCsv,
  struct,
  tagged,
  wgsl,
  when,
} from "lacuna";

type Same<A, B> = 0 extends 1 & A ? false
  : [A, B, keyof A, keyof B, Loose<A>] extends [B, A, keyof B, keyof A, never] ? true
  : false;
/** The properties that are `any`, and so would pass for every type. */
type Loose<T> = T extends Record<string, unknown>
  ? { [K in keyof T]-?: 0 extends 1 & T[K] ? K : never }[keyof T]
  : never;
declare function rowOf<Row>(
  frame: Query<Row> | DataFrame<Row>,
): { is<T>(proof: Same<Row, T>): void };
declare function valueOf<V>(expr: Expr<V>): { is<T>(proof: Same<V, T>): void };

const Penguin = z.object({
  species: z.enum(["Adelie", "Gentoo"]),
  name: z.string().optional(),
  mass: z.number().nullable(),
  year: z.int32(),
  id: z.int64(),
  seen: z.date(),
  adult: z.boolean(),
});
type Species = "Adelie" | "Gentoo";
const penguins = fromRows([], Penguin);
const small = penguins.select("species", "mass");
type Small = { species: Species; mass: number | null };
declare const text: string;

export function expressions(c: Columns<ReturnType<typeof penguins.toRows>[number]>): void {
  valueOf(c.name).is<string | null>(true);
  valueOf(c.year.add(1)).is<number>(true);
  valueOf(c.year.add(c.mass)).is<number | null>(true);
  valueOf(c.id.mul(2n)).is<bigint>(true);
  valueOf(c.id.div(2)).is<number>(true);
  valueOf(c.id.bitAnd(1)).is<bigint>(true);
  valueOf(c.year.mod(2)).is<number | null>(true);
  valueOf(c.year.gt(1).and(c.adult)).is<boolean>(true);
  valueOf(c.mass.between(1, c.year)).is<boolean | null>(true);
  valueOf(c.species.eq("Adelie").or(c.species.eq(text))).is<boolean>(true);
  valueOf(c.species.isIn(["Adelie"]).or(c.year.isIn(new Set([1])))).is<boolean>(true);
  valueOf(c.species.eq(c.name)).is<boolean | null>(true);
  valueOf(c.seen.ge("2020-01-01")).is<boolean>(true);
  valueOf(c.mass.fillMissing(0)).is<number>(true);
  valueOf(c.name.fillMissing(c.species)).is<string>(true);
  valueOf(c.id.lag().fillMissing(0)).is<bigint>(true);
  valueOf(c.year.cast("i64")).is<bigint>(true);
  valueOf(c.year.cast("u8", { invalid: "missing" })).is<number | null>(true);
  valueOf(c.species.lower().concat("-", c.year)).is<string>(true);
  valueOf(c.species.replace(/a/, "b").length()).is<number>(true);
  valueOf(c.seen.truncate("month").addDays(1).year()).is<number>(true);
  valueOf(c.id.sum()).is<bigint | null>(true);
  valueOf(c.adult.sum()).is<number | null>(true);
  valueOf(c.mass.count()).is<number>(true);
  valueOf(c.species.first()).is<Species | null>(true);
  valueOf(c.mass.rolling(3).mean()).is<number | null>(true);
  valueOf(c.year.rank()).is<number>(true);
  valueOf(corr(c.mass, c.year)).is<number | null>(true);
  valueOf(lit(1).div(2)).is<number>(true);
  valueOf(greatest(c.mass, 0)).is<number | null>(true);
  valueOf(when(c.adult, "a").when(c.mass.gt(1), "b").otherwise("c")).is<string>(true);
  valueOf(when(c.adult, null).otherwise(c.year)).is<number | null>(true);
  valueOf(struct({ a: c.mass, b: 1 })).is<{ a: number | null; b: number }>(true);
  // @ts-expect-error: the proof itself can fail
  valueOf(c.mass.add(1)).is<number>(true);
  // @ts-expect-error: no such column
  c.mas;
  // @ts-expect-error: a number is not text
  c.mass.gt("heavy");
  // @ts-expect-error: nor is a text column a number
  c.mass.eq(c.species);
  // @ts-expect-error: the enum has no such value
  c.species.eq("Adeli");
  // @ts-expect-error: the same in a list
  c.species.isIn(["Adelie", "Gento"]);
  // @ts-expect-error: text has no arithmetic
  c.species.add(1);
  // @ts-expect-error: nor a mean
  c.species.mean();
  // @ts-expect-error: nor a rolling one
  c.species.rolling(2).mean();
  // @ts-expect-error: a number has no case
  c.mass.lower();
  // @ts-expect-error: nor a year
  c.year.year();
  // @ts-expect-error: nor is it a test
  c.adult.and(c.year);
  // @ts-expect-error: the filler has another type
  c.mass.fillMissing("none");
  // @ts-expect-error: the branches differ
  when(c.adult, 1).otherwise("many");
  // @ts-expect-error: no such type
  c.mass.cast("double");
  // @ts-expect-error: a number is not a union
  c.mass.tag();
}

export async function verbs(): Promise<void> {
  rowOf(small.filter((c) => c.mass.gt(1)).sort(desc("mass"), "species").head(1)).is<Small>(true);
  rowOf(small.derive((c) => ({ mass: c.mass.isPresent(), one: 1 })))
    .is<{ species: Species; mass: boolean; one: number }>(true);
  rowOf(small.drop("mass")).is<{ species: Species }>(true);
  rowOf(penguins.select("year", /^m/).select("year")).is<{ year: number }>(true);
  rowOf(small.dropMissing()).is<{ species: Species; mass: number }>(true);
  rowOf(small.dropMissing("species")).is<Small>(true);
  rowOf(small.rename({ mass: "g" })).is<{ species: Species; g: number | null }>(true);
  rowOf(penguins.groupBy("species").unordered().aggregate((c) => ({ mass: c.mass.mean() })))
    .is<Small>(true);
  rowOf(penguins.aggregate(() => ({ n: count() }))).is<{ n: number }>(true);
  rowOf(small.groupBy("species").topK(1, "mass")).is<Small>(true);

  const right = fromRows([], z.object({ kind: z.string(), mass: z.int32(), rare: z.boolean() }));
  const on = { species: "kind" } as const;
  rowOf(small.join(right, { on })).is<Small & { mass_right: number; rare: boolean }>(true);
  rowOf(small.join(right, { on, how: "left", suffix: "2" }))
    .is<Small & { mass2: number | null; rare: boolean | null }>(true);
  rowOf(small.join(right, { on: "mass", how: "right" }))
    .is<{ species: Species | null; mass: number | null; kind: string; rare: boolean }>(true);
  rowOf(small.join(right, { on: ["mass"], how: "anti" })).is<Small>(true);
  rowOf(small.concat(right.drop("kind")))
    .is<{ species: Species | null; mass: number | null; rare: boolean | null }>(true);
  rowOf(penguins.select("adult", "mass", "year").pivotLonger(["mass", "year"], { namesTo: "k" }))
    .is<{ adult: boolean; k: "mass" | "year"; value: number | null }>(true);
  const wide = await penguins.pivotWider({ namesFrom: "species", valuesFrom: "mass" });
  wide.derive((c) => ({ gap: c.Gentoo.sub(c.Adelie) })).filter((c) => c.year.gt(c.gap));

  using resident: GpuFrame<Small> = await small.toGpu();
  const [row] = (await resident.collect()).toRows();
  const masses: (number | null)[] = penguins.column("mass").toArray();
  const untyped: [DataFrame, Frame, Frame, Frame<Small>] = [penguins, small, resident, small];
  console.log(masses, untyped);
  // @ts-expect-error: the mass may be missing
  row.mass.toFixed();
  // @ts-expect-error: the column was dropped
  small.filter((c) => c.year.gt(1));
  // @ts-expect-error: derive does not see its own columns
  small.derive((c) => ({ kg: c.mass.div(1000), t: c.kg.div(1000) }));
  // @ts-expect-error: not a test
  small.filter((c) => c.mass);
  // @ts-expect-error: no such column
  small.select("mas");
  // @ts-expect-error: no such column
  small.groupBy("specie");
  // @ts-expect-error: no such column
  small.sort(desc("mas"));
  // @ts-expect-error: no such column
  small.rename({ mas: "g" });
  // @ts-expect-error: no such column
  resident.column("mas");
  // @ts-expect-error: the right frame lacks the key
  small.join(right, { on: "species" });
  // @ts-expect-error: no such column
  small.join(right, { on: { species: "kin" } });
  // @ts-expect-error: no such join
  small.join(right, { on, how: "outer" });
  // @ts-expect-error: known columns keep their types beside unknown ones
  wide.filter((c) => c.year.contains("2"));
}

const Shape = {
  union: { Circle: { struct: { radius: "i32" } }, Side: "f64", Named: "string" },
} as const;
const Event = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("click"), x: z.int32(), button: z.enum(["left", "right"]) }),
  z.object({ kind: z.literal("key"), code: z.string(), button: z.enum(["left", "right"]) }),
]);

export function unions(): void {
  const shapes = fromColumns({ shape: column([{ tag: "Side", value: 2 }, null], Shape) });
  shapes.derive((c) => {
    valueOf(c.shape.tag()).is<"Circle" | "Side" | "Named" | null>(true);
    valueOf(c.shape.as("Circle").field("radius")).is<number | null>(true);
    valueOf(c.shape.match({ Named: (n) => n.upper(), _: (rest) => rest.tag() }))
      .is<string | null>(true);
    // @ts-expect-error: an arm is lacking
    c.shape.match({ Circle: () => 1, Side: () => 2 });
    // @ts-expect-error: no such tag
    c.shape.match({ Circle: () => 1, Sid: () => 2, _: () => 3 });
    // @ts-expect-error: the member is text
    c.shape.match({ Named: (n) => n.sqrt(), _: () => 0 });
    // @ts-expect-error: no such tag
    c.shape.is("Square");
    // @ts-expect-error: no such field
    c.shape.as("Circle").field("width");
    // @ts-expect-error: the member is a number
    tagged(Shape, "Side", "long");
    return {
      size: c.shape.match({ Circle: (s) => s.field("radius"), Side: (s) => s, Named: () => 0 }),
      circle: tagged(Shape, "Circle", struct({ radius: 1 })),
    };
  }).filter((c) => c.circle.is("Circle").and(c.size.gt(1)));

  const events = fromRows([], z.object({ event: Event }));
  rowOf(events).is<{ event: z.infer<typeof Event> }>(true);
  events.derive((c) => {
    valueOf(c.event.tag()).is<"click" | "key">(true);
    valueOf(c.event.match({ click: (e) => e.field("x"), key: (e) => e.field("code").length() }))
      .is<number>(true);
    // @ts-expect-error: a field of the other member
    c.event.as("key").field("x");
    return {};
  });

  const pairs = fromColumns({ pair: column([1, 2], "f32").reshape(2) });
  const half = wgsl({ args: { x: "f32" }, returns: "f32", body: "return x / 2.0;" });
  rowOf(pairs.derive((c) => ({ pair: half(c.pair.get(0)) }))).is<{ pair: number | null }>(true);
  // @ts-expect-error: WGSL takes no text
  half("one");
  // @ts-expect-error: the values are not of the type
  column(["one"], "f32");
}

export async function files(): Promise<void> {
  rowOf((await readCsv("a.csv", { schema: Penguin })).select("species", "mass")).is<Small>(true);
  rowOf(await readCsv<Small>("a.csv")).is<Small>(true);
  const partly = await readCsv("a.csv", { types: { id: "i64", shape: Shape } });
  rowOf(partly.derive((c) => ({ n: c.other.count() })).select("id", "n"))
    .is<{ id: bigint | null; n: number }>(true);
  // @ts-expect-error: the type was given
  partly.filter((c) => c.id.contains("1"));
  await withoutSchema(await readCsv("a.csv"), []);
}

export async function withoutSchema(frame: DataFrame, names: string[]): Promise<void> {
  const result = await frame
    .filter((c) => c.mass.gt(3500).and(c.sex.isPresent()).and(c.kind.isIn(["a", "b"])))
    .filter((c) => c.flag)
    .derive((c) => ({
      ratio: c.length.div(c[text]).round(1),
      id: c.id.add(1n).sum().sub(c.x.rolling(2).sum()),
      name: c.name.fillMissing("").trim().cast("date").year(),
      size: when(c.x.lt(1), c.a).otherwise("b").upper(),
      area: c.shape.match({ Circle: (s) => s.field("r").pow(2), _: () => 0 }).abs(),
      part: c.shape.as("Square").field("sides").get(0).neg(),
    }))
    .join(penguins, { on: { a: "year" }, how: "left" })
    .join(frame, { on: names })
    .rename({ a: "b" })
    .select(...names, /x/)
    .concat(frame, penguins)
    .groupBy("species", ...names)
    .aggregate((c) => Object.fromEntries(names.map((name) => [name, c[name].mean()])))
    .sort(desc("n"))
    .collect();
  console.log(result.toRows().map((row) => row.ratio.toFixed(1)), result.column(text).at(0));
  for (const name of names) fromColumns({ x: [1], y: new Float32Array(1) }).column(name);
  fromRows([{ x: 1 }]).filter((c) => c[text].gt(1));
  using onGpu = await column([1]).toGpu();
  using views: GpuFrame = fromColumns({ onGpu });
  console.log(views, penguins.join(frame, { on: "year" }).select("other"));
}

export function logicalTypes(): void {
  const levels = { factor: ["low", "high"] } as const;
  const frame = fromColumns({
    f: column(["low"], levels),
    d: column([1], "duration"),
    t: column(["09:00"], "time"),
    b: column([new Uint8Array()], "binary"),
  });
  type Level = "low" | "high";
  rowOf(frame).is<{ f: Level | null; d: number | null; t: string | null; b: Uint8Array | null }>(
    true,
  );
  frame.filter((c) => c.b.eq(new Uint8Array()).and(c.t.hour().gt(c.b.length())));
  // @ts-expect-error: no such level
  frame.filter((c) => c.f.eq("mid"));
  penguins.derive((c) => {
    valueOf(c.species.cast(levels)).is<Level>(true);
    valueOf(c.year.cut([2000], { labels: ["low", "high"] })).is<Level | null>(true);
    valueOf(c.id.add(1)).is<bigint>(true);
    valueOf(c.id.mul(0.5)).is<number>(true);
    valueOf(c.id.add(c.year)).is<number | bigint>(true);
    valueOf(c.seen.sub(c.seen)).is<number>(true);
    valueOf(c.seen.sub(c.seen.sub("2024-01-01"))).is<Date>(true);
    valueOf(c.seen.plus(c.mass, "month", { zone: "Asia/Tokyo" })).is<Date | null>(true);
    valueOf(c.seen.format("%F")).is<string>(true);
    // @ts-expect-error: a number has no unit
    c.seen.add(1);
    // @ts-expect-error: not a date
    c.year.isoWeek();
    return {};
  });
}

{
  const orders = fromRows([], z.object({ text: z.string(), sizes: z.array(z.number()) }));
  rowOf(orders.explode("sizes")).is<{ text: string; sizes: number | null }>(true);
  orders.derive((c) => {
    valueOf(c.text.split(";")).is<string[]>(true);
    valueOf(c.text.extractAll(/a/).joinText("")).is<string>(true);
    valueOf(c.sizes.length()).is<number>(true);
    valueOf(c.sizes.contains(1)).is<boolean>(true);
    valueOf(c.sizes.get(-1)).is<number>(true);
    valueOf(c.sizes.list()).is<number[][]>(true);
    valueOf(c.sizes.cast({ list: "string" })).is<(string | null)[]>(true);
    // @ts-expect-error: its elements are numbers
    c.sizes.contains("a");
    // @ts-expect-error: its elements are not text
    c.sizes.joinText(",");
    return {};
  });
}
