import { type Columns, count, desc, type Query, when } from "../../mod.ts";
import type { Tables } from "../workload.ts";
import { KINDS_OF_PART } from "./sql.ts";

// The queries of sql.ts in Lacuna. Tables are joined in the order in which the SQL names them, as far
// as their keys allow, and filtered afterwards. A correlated subquery becomes a join with an aggregate.

type Value = Columns[string];

const revenue = (c: Columns): Value => c.l_extendedprice.mul(c.l_discount.neg().add(1));
const during = (date: Value, from: string, to: string): Value => date.ge(from).and(date.lt(to));

export const QUERIES: readonly ((tables: Tables, scale: number) => Query)[] = [
  ({ lineitem }) =>
    lineitem.filter((c) => c.l_shipdate.le("1998-09-02"))
      .groupBy("l_returnflag", "l_linestatus").aggregate((c) => ({
        sum_qty: c.l_quantity.sum(),
        sum_base_price: c.l_extendedprice.sum(),
        sum_disc_price: revenue(c).sum(),
        sum_charge: revenue(c).mul(c.l_tax.add(1)).sum(),
        avg_qty: c.l_quantity.mean(),
        avg_price: c.l_extendedprice.mean(),
        avg_disc: c.l_discount.mean(),
        count_order: count(),
      })),

  ({ part, supplier, partsupp, nation, region }) => {
    const offers = partsupp.join(supplier, { on: { ps_suppkey: "s_suppkey" } })
      .join(nation, { on: { s_nationkey: "n_nationkey" } })
      .join(region, { on: { n_regionkey: "r_regionkey" } }).filter((c) => c.r_name.eq("EUROPE"));
    const cheapest = offers.groupBy("ps_partkey").aggregate((c) => ({
      least: c.ps_supplycost.min(),
    }));
    return part.join(offers, { on: { p_partkey: "ps_partkey" } })
      .join(cheapest, { on: { p_partkey: "ps_partkey" } })
      .filter((c) =>
        c.p_size.eq(15).and(c.p_type.endsWith("BRASS")).and(c.ps_supplycost.eq(c.least))
      )
      .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", /^s_(address|phone|comment)/)
      .sort(desc("s_acctbal"), "n_name", "s_name", "p_partkey").head(100);
  },

  ({ customer, orders, lineitem }) =>
    customer.join(orders, { on: { c_custkey: "o_custkey" } })
      .join(lineitem, { on: { o_orderkey: "l_orderkey" } })
      .filter((c) =>
        c.c_mktsegment.eq("BUILDING").and(c.o_orderdate.lt("1995-03-15"))
          .and(c.l_shipdate.gt("1995-03-15"))
      )
      .groupBy("o_orderkey", "o_orderdate", "o_shippriority")
      .aggregate((c) => ({ revenue: revenue(c).sum() }))
      .sort(desc("revenue"), "o_orderdate").head(10),

  ({ orders, lineitem }) =>
    orders.filter((c) => during(c.o_orderdate, "1993-07-01", "1993-10-01"))
      .join(lineitem.filter((c) => c.l_commitdate.lt(c.l_receiptdate)), {
        on: { o_orderkey: "l_orderkey" },
        how: "semi",
      })
      .groupBy("o_orderpriority").aggregate(() => ({ order_count: count() })),

  ({ customer, orders, lineitem, supplier, nation, region }) =>
    customer.join(orders, { on: { c_custkey: "o_custkey" } })
      .join(lineitem, { on: { o_orderkey: "l_orderkey" } })
      .join(supplier, { on: { l_suppkey: "s_suppkey", c_nationkey: "s_nationkey" } })
      .join(nation, { on: { c_nationkey: "n_nationkey" } })
      .join(region, { on: { n_regionkey: "r_regionkey" } })
      .filter((c) => c.r_name.eq("ASIA").and(during(c.o_orderdate, "1994-01-01", "1995-01-01")))
      .groupBy("n_name").aggregate((c) => ({ revenue: revenue(c).sum() })).sort(desc("revenue")),

  ({ lineitem }) =>
    lineitem.filter((c) =>
      during(c.l_shipdate, "1994-01-01", "1995-01-01").and(c.l_discount.between(0.05, 0.07))
        .and(c.l_quantity.lt(24))
    ).aggregate((c) => ({ revenue: c.l_extendedprice.mul(c.l_discount).sum() })),

  ({ supplier, lineitem, orders, customer, nation }) =>
    supplier.join(lineitem, { on: { s_suppkey: "l_suppkey" } })
      .join(orders, { on: { l_orderkey: "o_orderkey" } })
      .join(customer, { on: { o_custkey: "c_custkey" } })
      .join(nation.rename({ n_name: "supp_nation" }), { on: { s_nationkey: "n_nationkey" } })
      .join(nation.rename({ n_name: "cust_nation" }), { on: { c_nationkey: "n_nationkey" } })
      .filter((c) =>
        c.supp_nation.eq("FRANCE").and(c.cust_nation.eq("GERMANY"))
          .or(c.supp_nation.eq("GERMANY").and(c.cust_nation.eq("FRANCE")))
          .and(c.l_shipdate.between("1995-01-01", "1996-12-31"))
      )
      .derive((c) => ({ l_year: c.l_shipdate.year() }))
      .groupBy("supp_nation", "cust_nation", "l_year")
      .aggregate((c) => ({ revenue: revenue(c).sum() })),

  ({ part, supplier, lineitem, orders, customer, nation, region }) =>
    part.join(lineitem, { on: { p_partkey: "l_partkey" } })
      .join(supplier, { on: { l_suppkey: "s_suppkey" } })
      .join(orders, { on: { l_orderkey: "o_orderkey" } })
      .join(customer, { on: { o_custkey: "c_custkey" } })
      .join(nation, { on: { c_nationkey: "n_nationkey" } })
      .join(nation.rename({ n_name: "nation" }), { on: { s_nationkey: "n_nationkey" } })
      .join(region, { on: { n_regionkey: "r_regionkey" } })
      .filter((c) =>
        c.r_name.eq("AMERICA").and(c.o_orderdate.between("1995-01-01", "1996-12-31"))
          .and(c.p_type.eq("ECONOMY ANODIZED STEEL"))
      )
      .derive((c) => ({ o_year: c.o_orderdate.year(), volume: revenue(c) }))
      .groupBy("o_year").aggregate((c) => ({
        mkt_share: when(c.nation.eq("BRAZIL"), c.volume).otherwise(0).sum().div(c.volume.sum()),
      })),

  ({ part, supplier, lineitem, partsupp, orders, nation }) =>
    part.join(lineitem, { on: { p_partkey: "l_partkey" } })
      .join(supplier, { on: { l_suppkey: "s_suppkey" } })
      .join(partsupp, { on: { l_suppkey: "ps_suppkey", p_partkey: "ps_partkey" } })
      .join(orders, { on: { l_orderkey: "o_orderkey" } })
      .join(nation, { on: { s_nationkey: "n_nationkey" } })
      .filter((c) => c.p_name.contains("green"))
      .derive((c) => ({ nation: c.n_name, o_year: c.o_orderdate.year() }))
      .groupBy("nation", "o_year")
      .aggregate((c) => ({ sum_profit: revenue(c).sub(c.ps_supplycost.mul(c.l_quantity)).sum() }))
      .sort("nation", desc("o_year")),

  ({ customer, orders, lineitem, nation }) =>
    customer.join(orders, { on: { c_custkey: "o_custkey" } })
      .join(lineitem, { on: { o_orderkey: "l_orderkey" } })
      .join(nation, { on: { c_nationkey: "n_nationkey" } })
      .filter((c) => during(c.o_orderdate, "1993-10-01", "1994-01-01").and(c.l_returnflag.eq("R")))
      .groupBy("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
      .aggregate((c) => ({ revenue: revenue(c).sum() })).sort(desc("revenue")).head(20),

  ({ partsupp, supplier, nation }, scale) =>
    partsupp.join(supplier, { on: { ps_suppkey: "s_suppkey" } })
      .join(nation, { on: { s_nationkey: "n_nationkey" } }).filter((c) => c.n_name.eq("GERMANY"))
      .groupBy("ps_partkey").aggregate((c) => ({ value: c.ps_supplycost.mul(c.ps_availqty).sum() }))
      .filter((c) => c.value.gt(c.value.sum().mul(0.0001 / scale))).sort(desc("value")),

  ({ orders, lineitem }) =>
    orders.join(lineitem, { on: { o_orderkey: "l_orderkey" } })
      .filter((c) =>
        c.l_shipmode.isIn(["MAIL", "SHIP"]).and(c.l_commitdate.lt(c.l_receiptdate))
          .and(c.l_shipdate.lt(c.l_commitdate))
          .and(during(c.l_receiptdate, "1994-01-01", "1995-01-01"))
      )
      .derive((c) => ({ high: c.o_orderpriority.isIn(["1-URGENT", "2-HIGH"]) }))
      .groupBy("l_shipmode")
      .aggregate((c) => ({ high_line_count: c.high.sum(), low_line_count: c.high.not().sum() })),

  ({ customer, orders }) =>
    customer.join(orders.filter((c) => c.o_comment.matches(/special.*requests/).not()), {
      on: { c_custkey: "o_custkey" },
      how: "left",
    })
      .groupBy("c_custkey").aggregate((c) => ({ c_count: c.o_orderkey.count() }))
      .groupBy("c_count").aggregate(() => ({ custdist: count() }))
      .sort(desc("custdist"), desc("c_count")),

  ({ lineitem, part }) =>
    lineitem.join(part, { on: { l_partkey: "p_partkey" } })
      .filter((c) => during(c.l_shipdate, "1995-09-01", "1995-10-01"))
      .aggregate((c) => ({
        promo_revenue: when(c.p_type.startsWith("PROMO"), revenue(c)).otherwise(0).sum().mul(100)
          .div(revenue(c).sum()),
      })),

  ({ supplier, lineitem }) => {
    const best = lineitem.filter((c) => during(c.l_shipdate, "1996-01-01", "1996-04-01"))
      .groupBy("l_suppkey").aggregate((c) => ({ total_revenue: revenue(c).sum() }))
      .filter((c) => c.total_revenue.eq(c.total_revenue.max()));
    return supplier.join(best, { on: { s_suppkey: "l_suppkey" } })
      .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue").sort("s_suppkey");
  },

  ({ partsupp, part, supplier }) =>
    partsupp.join(part, { on: { ps_partkey: "p_partkey" } })
      .filter((c) =>
        c.p_brand.ne("Brand#45").and(c.p_type.startsWith("MEDIUM POLISHED").not())
          .and(c.p_size.isIn([49, 14, 23, 45, 19, 3, 36, 9]))
      )
      .join(supplier.filter((c) => c.s_comment.matches(/Customer.*Complaints/)), {
        on: { ps_suppkey: "s_suppkey" },
        how: "anti",
      })
      .groupBy("p_brand", "p_type", "p_size")
      .aggregate((c) => ({ supplier_cnt: c.ps_suppkey.countDistinct() }))
      .sort(desc("supplier_cnt"), "p_brand", "p_type", "p_size"),

  ({ lineitem, part }) =>
    lineitem.join(part, { on: { l_partkey: "p_partkey" } })
      .join(lineitem.groupBy("l_partkey").aggregate((c) => ({ usual: c.l_quantity.mean() })), {
        on: "l_partkey",
      })
      .filter((c) =>
        c.p_brand.eq("Brand#23").and(c.p_container.eq("MED BOX"))
          .and(c.l_quantity.lt(c.usual.mul(0.2)))
      )
      .aggregate((c) => ({ avg_yearly: c.l_extendedprice.sum().div(7) })),

  ({ customer, orders, lineitem }) => {
    const large = lineitem.groupBy("l_orderkey").aggregate((c) => ({ total: c.l_quantity.sum() }))
      .filter((c) => c.total.gt(300));
    return customer.join(orders, { on: { c_custkey: "o_custkey" } })
      .join(lineitem, { on: { o_orderkey: "l_orderkey" } })
      .join(large, { on: { o_orderkey: "l_orderkey" }, how: "semi" })
      .groupBy("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice")
      .aggregate((c) => ({ quantity: c.l_quantity.sum() }))
      .sort(desc("o_totalprice"), "o_orderdate").head(100);
  },

  ({ lineitem, part }) =>
    lineitem.join(part, { on: { l_partkey: "p_partkey" } })
      .filter((c) =>
        KINDS_OF_PART.map(({ brand, containers, quantity, largest }) =>
          c.p_brand.eq(brand).and(c.p_container.isIn(containers))
            .and(c.l_quantity.between(quantity, quantity + 10)).and(c.p_size.between(1, largest))
            .and(c.l_shipmode.isIn(["AIR", "AIR REG"])).and(
              c.l_shipinstruct.eq("DELIVER IN PERSON"),
            )
        ).reduce((a, b) => a.or(b))
      )
      .aggregate((c) => ({ revenue: revenue(c).sum() })),

  ({ supplier, nation, partsupp, part, lineitem }) => {
    const shipped = lineitem.filter((c) => during(c.l_shipdate, "1994-01-01", "1995-01-01"))
      .groupBy("l_partkey", "l_suppkey").aggregate((c) => ({ shipped: c.l_quantity.sum() }));
    const excess = partsupp.join(part.filter((c) => c.p_name.startsWith("forest")), {
      on: { ps_partkey: "p_partkey" },
      how: "semi",
    })
      .join(shipped, { on: { ps_partkey: "l_partkey", ps_suppkey: "l_suppkey" } })
      .filter((c) => c.ps_availqty.gt(c.shipped.mul(0.5)));
    return supplier.join(nation, { on: { s_nationkey: "n_nationkey" } })
      .join(excess, { on: { s_suppkey: "ps_suppkey" }, how: "semi" })
      .filter((c) => c.n_name.eq("CANADA")).select("s_name", "s_address").sort("s_name");
  },

  ({ supplier, lineitem, orders, nation }) => {
    const isLate = (c: Columns): Value => c.l_receiptdate.gt(c.l_commitdate);
    const suppliers = lineitem.groupBy("l_orderkey").aggregate((c) => ({
      all: c.l_suppkey.countDistinct(),
      late: when(isLate(c), c.l_suppkey).otherwise(null).countDistinct(),
    }));
    return supplier.join(lineitem, { on: { s_suppkey: "l_suppkey" } })
      .join(orders, { on: { l_orderkey: "o_orderkey" } })
      .join(nation, { on: { s_nationkey: "n_nationkey" } })
      .join(suppliers, { on: "l_orderkey" })
      .filter((c) =>
        c.o_orderstatus.eq("F").and(isLate(c)).and(c.all.gt(1)).and(c.late.eq(1))
          .and(c.n_name.eq("SAUDI ARABIA"))
      )
      .groupBy("s_name").aggregate(() => ({ numwait: count() }))
      .sort(desc("numwait"), "s_name").head(100);
  },

  ({ customer, orders }) =>
    customer.derive((c) => ({ cntrycode: c.c_phone.substring(0, 2) }))
      .filter((c) => c.cntrycode.isIn(["13", "31", "23", "29", "30", "18", "17"]))
      .filter((c) => c.c_acctbal.gt(when(c.c_acctbal.gt(0), c.c_acctbal).otherwise(null).mean()))
      .join(orders, { on: { c_custkey: "o_custkey" }, how: "anti" })
      .groupBy("cntrycode").aggregate((c) => ({ numcust: count(), totacctbal: c.c_acctbal.sum() })),
];
