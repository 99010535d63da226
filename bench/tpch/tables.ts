import { type FileSpecs, numbersSql, oneOfSql, quoted, uniformSql } from "../data/files.ts";
import * as words from "./words.ts";

// Tables derived from TPC-H, by the rules of its section 4.2.3. They differ from dbgen's in their
// random numbers, in holding money as `f64`, and in cutting comments from a shorter text.

const POOL = 2 ** 20, TODAY = "date '1995-06-17'";

const money = (key: string, seed: number, low: number, high: number): string =>
  `${uniformSql(key, seed, Math.round(100 * low), Math.round(100 * high))} / 100`;
const numbered = (stem: string, key: string): string =>
  `'${stem}#' || lpad((${key})::varchar, 9, '0')`;
const cut = (pool: string, key: string, seed: number, least: number, most: number): string =>
  `substring(getvariable('${pool}'), ${uniformSql(key, seed, 1, POOL - most)},
    ${uniformSql(key, seed + 500, least, most)})`;
const comment = cut.bind(null, "sentences");
const syllables = (seed: number, lists: string[][]): string =>
  `concat_ws(' ', ${lists.map((list, i) => oneOfSql("i", seed + i, list))})`;
const retailCents = (part: string): string =>
  `(90000 + ${part} // 10 % 20001 + 100 * (${part} % 1000))`;

/** The columns that suppliers and customers have alike. */
function partySql(prefix: string, key: string, stem: string, seed: number): string {
  const nation = uniformSql("i", seed, 0, 24);
  return `(i + 1)::int as ${prefix}_${key}, ${numbered(stem, "i + 1")} as ${prefix}_name,
    ${cut("characters", "i", seed + 1, 10, 40)} as ${prefix}_address,
    ${nation} as ${prefix}_nationkey,
    concat_ws('-', ${nation} + 10, ${uniformSql("i", seed + 2, 100, 999)},
      ${uniformSql("i", seed + 3, 100, 999)}, ${uniformSql("i", seed + 4, 1000, 9999)})
      as ${prefix}_phone,
    ${money("i", seed + 5, -999.99, 9999.99)} as ${prefix}_acctbal`;
}

/** For each table, how many rows of `numbers` it is made from, and the query that makes it. */
function queriesOf(scale: number): Record<string, [number, string]> {
  const [suppliers, customers, parts, orders, clerks] = [1e4, 15e4, 2e5, 15e5, 1e3]
    .map((rows) => Math.max(4, Math.round(rows * scale)));
  const supplierOf = (part: string, which: string): string =>
    `((${part} + ${which} * (${
      suppliers >> 2
    } + (${part} - 1) // ${suppliers})) % ${suppliers} + 1)::int`;
  // Five different colours: each is a step further round the list, and the steps never close it.
  const colours = [0, 1, 2, 3, 4].map((last) => {
    const steps = Array.from({ length: last }, (_, i) => uniformSql("i", 41 + i, 1, 22));
    const place = [uniformSql("i", 40, 0, 91), ...steps].join(" + ");
    return `[${words.COLOURS.map(quoted)}][1 + (${place}) % 92]`;
  });
  const orderKey = "(i // 8 * 32 + i % 8 + 1)::int";
  const orderDate = `date '1992-01-01' + ${uniformSql("i", 70, 0, 2405)}`;
  const lineCount = uniformSql("i", 71, 1, 7);
  // What line `n` of order `i` holds. An order's status and price are sums over its lines.
  const line = (n: string | number) => {
    const key = `i * 8 + ${n}`, part = uniformSql(key, 80, 1, parts);
    const quantity = uniformSql(key, 81, 1, 50);
    return {
      key,
      part,
      quantity,
      price: `${quantity} * ${retailCents(part)} / 100`,
      discount: money(key, 82, 0, 0.1),
      tax: money(key, 83, 0, 0.08),
      shipped: `(ordered + ${uniformSql(key, 84, 1, 121)})`,
    };
  };
  const overLines = (value: (of: ReturnType<typeof line>) => string): string =>
    `(${[1, 2, 3, 4, 5, 6, 7].map((n) => `if(lines >= ${n}, ${value(line(n))}, 0)`).join(" + ")})`;
  const orderRows = `select i, ${orderDate} as ordered, ${lineCount} as lines from numbers`;
  const each = line("n"), received = `${each.shipped} + ${uniformSql(each.key, 85, 1, 30)}`;
  // A third of the customers have no orders.
  const buyer = uniformSql("i", 72, 0, customers - Math.floor(customers / 3) - 1);

  return {
    region: [
      5,
      `select i::int as r_regionkey, [${words.REGIONS.map(quoted)}][i + 1] as r_name,
        ${comment("i", 1, 31, 115)} as r_comment from numbers`,
    ],
    nation: [
      25,
      `select i::int as n_nationkey, [${words.NATIONS.map(quoted)}][i + 1] as n_name,
        [${words.REGION_OF_NATION}][i + 1] as n_regionkey, ${comment("i", 2, 31, 114)} as n_comment
      from numbers`,
    ],
    supplier: [
      suppliers,
      `select ${partySql("s", "suppkey", "Supplier", 10)}, case ${uniformSql("i", 17, 0, 1999)}
        when 0 then 'Customer ' || text[20:] || 'Complaints'
        when 1 then 'Customer ' || text[20:] || 'Recommends' else text end as s_comment
      from (select i, ${comment("i", 16, 25, 100)} as text from numbers)`,
    ],
    customer: [
      customers,
      `select ${partySql("c", "custkey", "Customer", 20)},
        ${oneOfSql("i", 26, words.SEGMENTS)} as c_mktsegment,
        ${comment("i", 27, 29, 116)} as c_comment from numbers`,
    ],
    part: [
      parts,
      `select (i + 1)::int as p_partkey, concat_ws(' ', ${colours}) as p_name,
        'Manufacturer#' || ${uniformSql("i", 30, 1, 5)} as p_mfgr,
        'Brand#' || ${uniformSql("i", 30, 1, 5)} || ${uniformSql("i", 31, 1, 5)} as p_brand,
        ${syllables(32, words.TYPE_SYLLABLES)} as p_type, ${uniformSql("i", 35, 1, 50)} as p_size,
        ${syllables(36, words.CONTAINER_SYLLABLES)} as p_container,
        ${retailCents("(i + 1)")} / 100 as p_retailprice, ${comment("i", 38, 5, 22)} as p_comment
      from numbers`,
    ],
    partsupp: [
      4 * parts,
      `select (i // 4 + 1)::int as ps_partkey, ${supplierOf("i // 4 + 1", "(i % 4)")} as ps_suppkey,
        ${uniformSql("i", 50, 1, 9999)} as ps_availqty, ${money("i", 51, 1, 1000)} as ps_supplycost,
        ${comment("i", 52, 49, 198)} as ps_comment from numbers`,
    ],
    orders: [
      orders,
      `select ${orderKey} as o_orderkey, ${buyer} + ${buyer} // 2 + 1 as o_custkey,
        case ${overLines(({ shipped }) => `(${shipped} > ${TODAY})::int`)}
          when 0 then 'F' when lines then 'O' else 'P' end as o_orderstatus,
        round(${overLines((of) => `${of.price} * (1 + ${of.tax}) * (1 - ${of.discount})`)}, 2)
          as o_totalprice,
        ordered as o_orderdate, ${oneOfSql("i", 73, words.PRIORITIES)} as o_orderpriority,
        ${numbered("Clerk", uniformSql("i", 74, 1, clerks))} as o_clerk, 0 as o_shippriority,
        ${comment("i", 75, 19, 78)} as o_comment from (${orderRows})`,
    ],
    lineitem: [
      orders,
      `select ${orderKey} as l_orderkey, ${each.part} as l_partkey,
        ${
        supplierOf(each.part, uniformSql(each.key, 86, 0, 3))
      } as l_suppkey, n::int as l_linenumber,
        ${each.quantity}::double as l_quantity, ${each.price} as l_extendedprice,
        ${each.discount} as l_discount, ${each.tax} as l_tax,
        if(${received} <= ${TODAY}, ${oneOfSql(each.key, 87, ["R", "A"])}, 'N') as l_returnflag,
        if(${each.shipped} > ${TODAY}, 'O', 'F') as l_linestatus, ${each.shipped} as l_shipdate,
        ordered + ${uniformSql(each.key, 88, 30, 90)} as l_commitdate, ${received} as l_receiptdate,
        ${oneOfSql(each.key, 89, words.INSTRUCTIONS)} as l_shipinstruct,
        ${oneOfSql(each.key, 90, words.MODES)} as l_shipmode,
        ${comment(each.key, 91, 10, 43)} as l_comment
      from (select i, ordered, unnest(range(1, lines + 1)) as n from (${orderRows}))`,
    ],
  };
}

/** The eight tables as Parquet files. */
export function tpchFiles(scale: number): FileSpecs {
  const entries = Object.entries(queriesOf(scale)).map(([table, [rows, query]]) => [table, {
    name: `tpch-${scale}-${table}.parquet`,
    query,
    // Only the process that writes the files needs the texts.
    get setup(): string {
      return textsSql() + numbersSql(rows);
    },
  }]);
  return Object.fromEntries(entries);
}

let texts: string | undefined;

function textsSql(): string {
  return texts ??= `set variable sentences = ${quoted(words.sentences(POOL))};
    set variable characters = ${quoted(words.characters(POOL))};`;
}
