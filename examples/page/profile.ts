import { count, desc, type Frame } from "@lacuna/lacuna";
import { textOf } from "./cells.ts";
import type { Bar, Field, Profile } from "./messages.ts";

const BINS = 24, COMMONEST = 5;
const NESTED = ["struct", "list", "union"];

/** How much of a column is missing, and how the rest is spread. */
export async function profileOf(frame: Frame, field: Field, signal: AbortSignal): Promise<Profile> {
  const column = frame.select(field.name).rename(() => "x") as Frame;
  const [{ rows, present }] = await column
    .derive((c) => ({ x: c.x.isPresent() }))
    .aggregate((c) => ({ rows: count(), present: c.x.sum() }))
    .collect({ signal });
  const missingShare = rows === 0 ? 0 : 1 - Number(present) / rows;
  if (!present || NESTED.includes(field.type)) return { missingShare, bars: [] };
  const values = column.dropMissing() as Frame;
  const binned = field.numeric || field.type === "date" || field.type === "timestamp";
  const bins = binned ? await histogramOf(values, field, signal) : undefined;
  return { missingShare, ...bins ?? { bars: await commonestOf(values, signal) } };
}

async function commonestOf(values: Frame, signal: AbortSignal): Promise<Bar[]> {
  const top = await values.groupBy("x").unordered().aggregate(() => ({ n: count() }))
    .topK(COMMONEST, desc("n"), "x").collect({ signal });
  return top.toRows().map(({ x, n }) => ({ label: textOf(x)!, value: n }));
}

/** `undefined` if there are not two finite values to put bins between. */
async function histogramOf(
  values: Frame,
  { numeric }: Field,
  signal: AbortSignal,
): Promise<Omit<Profile, "missingShare"> | undefined> {
  const finite = values
    .derive((c) => ({ at: (numeric ? c.x : c.x.cast("i64")).cast("f64") }))
    .filter((c) => c.at.gt(-Infinity).and(c.at.lt(Infinity)));
  const [{ low, high, first, last }] = await finite
    .aggregate((c) => ({ low: c.at.min(), high: c.at.max(), first: c.x.min(), last: c.x.max() }))
    .collect({ signal });
  const width = high / BINS - low / BINS;
  if (!(width > 0)) return undefined;
  const counts = await finite
    .derive((c) => ({ bin: c.at.sub(low).div(width).clip(0, BINS - 1).floor().cast("i32") }))
    .count("bin").collect({ signal });
  const bars = Array.from({ length: BINS }, (_, bin) => ({ label: `Bin ${bin + 1}`, value: 0 }));
  for (const { bin, n } of counts) bars[bin].value = n;
  return { bars, range: [textOf(first)!, textOf(last)!] };
}
