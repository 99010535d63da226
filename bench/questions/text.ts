import { count, desc } from "../../mod.ts";
import type { Question } from "../workload.ts";
import { sortBy } from "./core.ts";

const PATTERN = /(late|broken) [a-z]+ (refund|return)/;

export const TEXT: readonly Question[] = [
  {
    name: "contains",
    title: "Count and sum where a URL contains a word",
    order: [],
    lacuna: ({ x }) =>
      x.filter((c) => c.url.contains("garden")).aggregate((c) => ({ n: count(), v: c.v.sum() })),
    sql: () => "select count(*) as n, sum(v) as v from x where contains(url, 'garden')",
  },
  {
    name: "regexp",
    title: "The same where a comment matches a regular expression",
    order: [],
    lacuna: ({ x }) =>
      x.filter((c) => c.comment.matches(PATTERN)).aggregate((c) => ({ n: count(), v: c.v.sum() })),
    sql: () =>
      `select count(*) as n, sum(v) as v from x where regexp_matches(comment, '${PATTERN.source}')`,
  },
  {
    name: "commonest",
    title: "The ten commonest URLs",
    order: ["n", "url"],
    lacuna: ({ x }) =>
      x.groupBy("url").aggregate(() => ({ n: count() })).sort(desc("n"), "url").head(10),
    sql: () => "select url, count(*) as n from x group by url order by n desc, url limit 10",
  },
  {
    name: "split",
    title: "Count and sum by host, from splitPart",
    order: ["host"],
    lacuna: ({ x }) =>
      x.derive((c) => ({ host: c.url.splitPart("/", 2) })).groupBy("host")
        .aggregate((c) => ({ n: count(), v: c.v.sum() })),
    sql: () =>
      `select split_part(url, '/', 3) as host, count(*) as n, sum(v) as v from x
      group by host order by host`,
  },
  {
    name: "upper",
    title: "Sum of upper().length() of comments",
    order: [],
    lacuna: ({ x }) => x.aggregate((c) => ({ total: c.comment.upper().length().sum() })),
    sql: () => "select sum(length(upper(comment))) as total from x",
    // JavaScript makes "SS" of "ß", where DuckDB makes one letter.
    checkSql: "select sum(length(upper(replace(comment, 'ß', 'ss')))) as total from x",
  },
  {
    name: "join",
    title: "Join on URL with N/10 rows",
    large: true,
    lacuna: ({ x, pages }) => x.select("url", "v").join(pages, { on: "url" }),
    sql: () => "select url, v, w from x join pages using (url)",
  },
  sortBy("sort", "Sort by URL, with an i32 column", "url", "v"),
];

export const UPLOAD: readonly Question[] = [
  {
    name: "floats",
    title: "toGpu of an f64 column",
    large: true,
    lacuna: ({ floats }) => floats.select("v"),
    sql: () => "select v from floats",
  },
  {
    name: "urls",
    title: "toGpu of URLs of as many bytes",
    large: true,
    baseline: "floats",
    lacuna: ({ x }) => x.select("url"),
    sql: () => "select url from x",
  },
];
