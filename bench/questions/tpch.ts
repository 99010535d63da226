import { QUERIES } from "../tpch/queries.ts";
import { ORDERS, tpchSql } from "../tpch/sql.ts";
import type { Question } from "../workload.ts";

const TITLES =
  `Pricing summary, Cheapest supplier, Shipping priority, Order priority, Local suppliers,
  Revenue change, Volume shipped, Market share, Profit by nation, Returned items, Important stock,
  Shipping modes, Orders per customer, Promotion effect, Top supplier, Parts and suppliers,
  Small orders, Large orders, Discounted revenue, Excess stock, Late suppliers, Sales opportunity`
    .split(/,\s*/);

export function tpchQuestions(scale: number): Question[] {
  return tpchSql(scale).map((sql, i) => ({
    name: `q${i + 1}`,
    title: TITLES[i],
    order: ORDERS[i],
    lacuna: (tables) => QUERIES[i](tables, scale),
    sql: () => sql,
  }));
}
