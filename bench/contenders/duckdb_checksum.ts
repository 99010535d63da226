import { type DuckDBConnection, type DuckDBResult, DuckDBTypeId } from "@duckdb/node-api";
import { type Checksum, checksumOf, MODULUS, sumName, WEIGHTS } from "../checksum.ts";

/** The checksum of a small result that is sorted by `order`. */
export async function checksumOfResult(
  result: DuckDBResult,
  order: readonly string[],
): Promise<Checksum> {
  const values = await result.getColumnsJS();
  const columns = result.columnNames().map((name, i) => (
    { name, float: result.columnTypeId(i) === DuckDBTypeId.DOUBLE, values: values[i] ?? [] }
  ));
  return checksumOf(columns, order);
}

/** The checksum of the table `answer`. */
export async function checksumOfAnswer(db: DuckDBConnection): Promise<Checksum> {
  const empty = await db.run("from answer limit 0");
  const columns = empty.columnNames().map((name, i) => {
    const type = empty.columnTypeId(i), float = type === DuckDBTypeId.DOUBLE;
    const value = float ? `nullif(${name}, 'nan'::double)` : name;
    const whole = type === DuckDBTypeId.ENUM
      ? `enum_code(${name})::int % 1000`
      : type === DuckDBTypeId.VARCHAR
      ? `${name}[-3:]::int`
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
