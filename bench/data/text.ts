import { type FileSpec, type FileSpecs, numbersSql, oneOfSql, uniformSql } from "./files.ts";

const WORDS = `the of and to in is that it was for on are with they be at one have this from by hot
  word but what some we can out other were all there when up use your how said each which their time
  will way about many then them would write like these long make thing see two look more day could
  order parcel arrived late broken refund please thanks again never always delivery quality price
  service support account payment invoice return size colour battery screen garden kitchen travel
  weather music history science market review answer question problem update version excellent poor
  Monday Friday London Paris Berlin Tokyo Amazon Linux Great Sadly However Today`.split(/\s+/);
const BEYOND_ASCII = "café straße naïve über señor привет λόγος 東京 데이터 🙂".split(" ");
const DOMAINS = ["com", "com", "com", "org", "net", "io", "de", "co.uk"];

const wordSql = (key: string, seed: number): string =>
  oneOfSql(key, seed, [...WORDS, ...BEYOND_ASCII.slice(seed % 5 * 2, seed % 5 * 2 + 2)]);

/** The URL of page number `page`, on one of some thousands of hosts. */
function urlSql(page: string): string {
  const host = `${oneOfSql(page, 1, WORDS.slice(50, 100))}, ${uniformSql(page, 2, 1, 20)}`;
  return `concat('https://www.', ${host}, '.', ${oneOfSql(page, 3, DOMAINS)}, '/',
    ${wordSql(page, 4)}, '/', ${wordSql(page, 5)}, '-', ${
    wordSql(page, 6)
  }, '?id=', ${page} + 1000)`;
}

/** As many words as the column `words` says, which is at most `most`. */
function wordsSql(key: string, most: number, separator: string): string {
  const words = Array.from(
    { length: most },
    (_, i) => `if(words > ${i}, ${wordSql(key, 20 + i)}, null)`,
  );
  return `concat_ws('${separator}', ${words})`;
}

/** Visits to pages. About half of the URLs are distinct and a few are common; comments seldom repeat. */
function visits(rows: number): FileSpec {
  const page = `floor(${rows} * pow(${uniformSql("i", 10, 0, 2 ** 30)} / ${2 ** 30}, 2))::int`;
  return {
    name: `visits-${rows}.parquet`,
    setup: numbersSql(rows),
    query: `select ${urlSql("page")} as url, ${wordsSql("i", 14, " ")} as comment,
        ${uniformSql("i", 11, 1, 1000)} as v
      from (select i, ${page} as page, ${uniformSql("i", 12, 4, 14)} as words from numbers)`,
  };
}

/** A survey with one to five answers in each cell, and a weight. */
export function survey(rows: number): FileSpec {
  return {
    name: `survey-${rows}.parquet`,
    setup: numbersSql(rows),
    query: `select ${wordsSql("i", 5, ";")} as answers, ${uniformSql("i", 15, 1, 1000)} as w
      from (select i, ${uniformSql("i", 16, 1, 5)} as words from numbers)`,
  };
}

/** `x` has the visits, and `pages` every tenth page once. */
export function textFiles(rows: number): FileSpecs {
  return {
    x: visits(rows),
    pages: {
      name: `pages-${rows}.parquet`,
      setup: numbersSql(Math.round(rows / 10)),
      query: `select ${urlSql("(10 * i)")} as url, ${
        uniformSql("i", 13, 1, 1000)
      } as w from numbers`,
    },
  };
}

/** The URLs of the visits, and an `f64` column as large as their bytes and offsets. */
export function uploadFiles(rows: number): FileSpecs {
  const reads = { x: visits(rows) };
  return {
    ...reads,
    floats: {
      name: `floats-${rows}.parquet`,
      reads,
      setup: `set variable floats = (select (sum(strlen(url) + 4) // 8)::bigint from x);
        ${numbersSql("getvariable('floats')")}`,
      query: `select ${uniformSql("i", 14, 0, 1e9)} / 1e3 as v from numbers`,
    },
  };
}
