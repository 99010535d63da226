import { count, type DataFrame, type Gpu, type GpuFrame, lit, when } from "../../mod.ts";
import { type Checksum, checksumOf, MODULUS, sumName, WEIGHTS } from "../checksum.ts";

export function checksumOnHost(frame: DataFrame, order?: readonly string[]): Checksum {
  const columns = frame.columnNames.map((name) => (
    { name, float: frame.types[name] === "f64", values: frame.column(name).toArray() }
  ));
  return checksumOf(columns, order);
}

/** The checksum of a result too large to read row by row. It throws if `sortedBy` ever descends. */
export async function checksumOnDevice(
  result: GpuFrame | DataFrame,
  sortedBy: string | undefined,
  engine: Gpu | "cpu",
): Promise<Checksum> {
  if (sortedBy !== undefined) {
    const last = result.types[sortedBy] === "string" ? "\u{10ffff}" : Infinity;
    const descents = await result.derive((c) => ({ key: c[sortedBy].fillMissing(last) }))
      .filter((c) => c.key.lt(c.key.lag())).select("key").head(1).collect({ engine });
    if (descents.rowCount > 0) throw new RangeError(`Cannot accept a sort: ${sortedBy} descends`);
  }
  const sums = await result.aggregate((c) => {
    const columns = result.columnNames.map((name) => {
      const type = result.types[name], float = type === "f64";
      const value = float ? when(c[name].isNaN(), null).otherwise(c[name]) : c[name];
      const digits = type === "string" ? value.extract(/\d{3}$/, 0).cast("i32") : value;
      return { name, float, value, number: (float ? value : digits.mod(MODULUS)).fillMissing(0) };
    });
    const weight = columns.filter(({ float }) => !float)
      .reduce((total, { number }) => number.add(total), lit(0)).mod(WEIGHTS).add(1);
    return Object.fromEntries([
      ["rows", count()],
      ...columns.flatMap((column) => [
        [`present ${column.name}`, column.value.count()],
        [sumName(column), column.number.mul(weight).sum()],
      ]),
    ]);
  }).collect({ engine });
  return sums.toRows()[0] as Checksum;
}
