import * as pl from "nodejs-polars";
import { type Checksum, MODULUS, sumName, WEIGHTS } from "../checksum.ts";
import { type ColumnSpec, type Generated, labelsOf } from "../data/generate.ts";
import { generateTables } from "../data/generate_tables.ts";
import { repeat, timed, type TimedRun } from "../timing.ts";
import { collectGarbage, type Open } from "./mod.ts";

export const open: Open = async (workload, settings) => {
  const tables = await generateTables(
    workload.tables!,
    columnOf,
    (columns) =>
      pl.DataFrame(columns.map(([, { series }]) => series)).lazy()
        .select(...columns.map(([name, { expr }]) => expr.alias(name))).collectSync(),
  );
  return async (question) => {
    let answer: pl.DataFrame | undefined;
    const engines = ["streaming", "in-memory"] as const;
    const ways = engines.map((engine): TimedRun => async (run) => {
      answer = undefined;
      await collectGarbage();
      const lazy = Object.entries(tables).map(([name, table]) => [name, table.lazy()]);
      const { ms, value } = await timed(() =>
        question.polars!(pl, Object.fromEntries(lazy), run).collectSync({ engine })
      );
      answer = value;
      return ms;
    });
    const outcome = await repeat(ways, settings);
    return { ...outcome, checksum: checksumOf(answer!), engine: `nodejs-polars ${pl.version}` };
  };
};

/** The generated values, and what turns them into a column with nulls; `text` is categorical. */
function columnOf(spec: ColumnSpec, { values }: Generated): { series: pl.Series; expr: pl.Expr } {
  let expr = pl.col(spec.name);
  if (spec.missing) expr = pl.when(expr.gtEq(0)).then(expr).otherwise(pl.lit(null));
  if (spec.type === "text") {
    expr = pl.lit(pl.Series(labelsOf(spec)).cast(pl.Categorical)).explode().gather(expr);
  }
  if (spec.type === "plain") {
    expr = pl.lit("id").add(expr.cast(pl.Utf8).str.padStart(spec.digits!, "0"));
  }
  return { series: pl.Series(spec.name, values), expr };
}

export function checksumOf(answer: pl.DataFrame): Checksum {
  const columns = Object.entries<pl.DataType>(answer.schema).map(([name, { variant }]) => {
    const float = variant === "Float64";
    let value = pl.col(name);
    if (variant === "Categorical" || variant === "String") {
      value = value.cast(pl.Utf8).str.slice(-3);
    }
    value = float ? value.fillNan(0) : value.cast(pl.Int64).modulo(MODULUS);
    return { name, float, number: value.fillNull(0).alias(name) };
  });
  const weight = columns.filter(({ float }) => !float)
    .reduce((total, { name }) => total.add(pl.col(name)), pl.lit(0)).modulo(WEIGHTS).add(1);
  const sums = columns.map((column) =>
    pl.col(column.name).cast(pl.Float64).mul(weight).sum().alias(sumName(column))
  );
  const [row] = answer.lazy().select(...columns.map(({ number }) => number)).select(...sums)
    .collectSync({ engine: "streaming" }).toRecords();
  return { rows: answer.height, ...row };
}
