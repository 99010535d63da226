import { type DuckDBConnection, DuckDBTypeId, version } from "@duckdb/node-api";
import { type Checksum, MODULUS, sumName, WEIGHTS } from "../checksum.ts";
import { generateDatabase } from "../data/database.ts";
import { repeatFastest, timed, type TimedRun } from "../timing.ts";
import type { Open } from "./mod.ts";

export const open: Open = async ({ tables }, settings) => {
  const db = await generateDatabase(tables);
  return async ({ sql, large, sortedBy }) => {
    await db.run(`set preserve_insertion_order = ${sortedBy !== undefined}`);
    const ways = [sql(0)].flat().map((_, way): TimedRun => async (run) => {
      const query = [sql(run)].flat()[way];
      await db.run("drop table if exists answer");
      // Either way the result stays in DuckDB's memory; none of it is turned into JavaScript.
      const statement = large || run === 0 ? `create temp table answer as ${query}` : query;
      return (await timed(() => db.run(statement))).ms;
    });
    const outcome = await repeatFastest(ways, () => checksumOfAnswer(db), settings);
    return { ...outcome, engine: `DuckDB ${version()}` };
  };
};

async function checksumOfAnswer(db: DuckDBConnection): Promise<Checksum> {
  const empty = await db.run("from answer limit 0");
  const columns = empty.columnNames().map((name, i) => {
    const type = empty.columnTypeId(i), float = type === DuckDBTypeId.DOUBLE;
    const value = float ? `nullif(${name}, 'nan'::double)` : name;
    const whole = type === DuckDBTypeId.ENUM
      ? `enum_code(${name})::int % 1000`
      : `${name}::bigint % ${MODULUS}`;
    return { name, float, value, number: `coalesce(${float ? value : whole}, 0)` };
  });
  const total = [0, ...columns.filter(({ float }) => !float).map(({ number }) => number)];
  const entries = columns.flatMap((column) => [
    `count(${column.value}) as "present ${column.name}"`,
    `${column.float ? "fsum" : "sum"}(${column.number} * weight) as "${sumName(column)}"`,
  ]);
  const result = await db.runAndReadAll(`select count(*) as rows, ${entries}
    from (select *, 1 + (${total.join(" + ")}) % ${WEIGHTS} as weight from answer)`);
  const [row] = result.getRowObjects();
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Number(value)]));
}
