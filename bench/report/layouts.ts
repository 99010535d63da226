import {
  type Column,
  fastest,
  figure,
  mebibytes,
  ms,
  ofBaseline,
  ofTenfold,
  over,
  percent,
  ratio,
  time,
} from "./columns.ts";
import type { Contender } from "../workload.ts";

export interface Layout {
  readonly note: string;
  readonly columns: readonly Column[];
  /** Whether each table ends with the totals of its times and the geometric means of its ratios. */
  readonly summary?: boolean;
}

const NAMES: Partial<Record<Contender, string>> = {
  native: "Lacuna",
  portable: "Portable",
  standard: "Standard readback",
  streamed: "Through files",
  cpu: "CPU engine",
  single: "One thread",
  gpu: '"gpu"',
  auto: '"auto"',
  scan: "By scan",
  read: "By read",
  duckdb: "DuckDB",
  polars: "Polars",
  arquero: "Arquero",
};

/** Later runs, then first runs: each time, and how many times as fast ours are as the fastest peer. */
function race(...ours: Contender[]): Column[] {
  const peers: Contender[] = ["duckdb", "polars", "arquero"];
  return (["ms", "firstMs"] as const).flatMap((run) => {
    const label = (text: string): string => run === "ms" ? text : `${text}, first`;
    return [
      ...[...ours, ...peers].map((each) => time(label(NAMES[each]!), fastest(run, each))),
      ...ours.map((each) =>
        ratio(label(`Peer ÷ ${NAMES[each]}`), fastest(run, ...peers), fastest(run, each))
      ),
    ];
  });
}

/** What the table of each suite shows. `bandwidth` is the device's peak, in GB/s. */
export function layoutsOf(bandwidth = NaN): Record<string, Layout> {
  const native = ms("native"), input = figure("native", "inputBytes");
  const lacuna = time("Lacuna", native),
    first = time("Lacuna, first", fastest("firstMs", "native"));
  const duckdb = [
    time("DuckDB", ms("duckdb")),
    time("DuckDB, first", fastest("firstMs", "duckdb")),
  ];
  const peers = [
    ...race("native", "portable", "standard", "cpu", "gpu", "auto"),
    ratio("Portable ÷ native", ms("portable"), native),
    time("One thread", ms("single")),
    ratio("One thread ÷ all", ms("single"), ms("cpu")),
    mebibytes("CPU engine, peak", figure("cpu", "peakBytes")),
    ratio("Peak ÷ DuckDB's", figure("cpu", "peakBytes"), figure("duckdb", "peakBytes")),
  ];
  const paired = [...peers, ratio("÷ its baseline", native, ofBaseline(native))];
  const scripts = [
    ...race("scan", "read"),
    mebibytes("Files", figure("duckdb", "fileBytes")),
    ...(["scan", "read", "duckdb"] as const)
      .map((each) => mebibytes(`${NAMES[each]}, peak`, figure(each, "peakBytes"))),
  ];
  const choices = [
    ...(["auto", "cpu", "gpu"] as const).map((engine) => time(`"${engine}"`, ms(engine))),
    time('"auto", first', fastest("firstMs", "auto")),
    ratio("Auto ÷ the better", ms("auto"), fastest("ms", "cpu", "gpu")),
  ];
  const speed = over(over(input, native), () => 1e6);
  const extra = figure("native", "extraBytes");
  const cold = (["startMs", "uploadMs", "firstMs"] as const).map((name) => figure("native", name));
  const resident = "Input resident on every side, from building the query to its result.";
  const process = "The whole life of a process with default options, on files in the page cache.";
  const derived = "Derived from TPC-H, and no official result.";

  return {
    core: {
      note: `${resident} GB/s is the device memory of the columns read, over the whole time.`,
      columns: [
        ...peers,
        time("GB/s", speed),
        percent("Of peak bandwidth", over(speed, () => bandwidth)),
      ],
    },
    groupby: { note: `${resident} Groups come in any order.`, columns: peers, summary: true },
    join: { note: `${resident} About 90% of keys match.`, columns: peers, summary: true },
    sort: { note: `${resident} Only Lacuna's sort is stable.`, columns: peers },
    text: { note: `${resident} DuckDB holds plain text.`, columns: peers, summary: true },
    upload: {
      note: "From a column in host memory to one on the device.",
      columns: [lacuna, first, ratio("÷ its baseline", native, ofBaseline(native))],
    },
    tpch: { note: `${derived} ${resident}`, columns: peers, summary: true },
    files: { note: process, columns: scripts, summary: true },
    "tpch-files": { note: `${derived} ${process}`, columns: scripts },
    unions: { note: `${resident} A row's baseline is the row above it.`, columns: paired },
    analysis: { note: resident, columns: peers, summary: true },
    skew: { note: `${resident} The baseline is the uniform case.`, columns: paired },
    spill: {
      note: "Each table is 4 times the memory limit, which is at least 64 MiB. Lacuna's limit is " +
        "the device's, and it spills to host memory; through files, the host has that limit too. " +
        "Lacuna's tables and results are in host memory, outside the limit, and keep row order. " +
        "DuckDB's tables count towards its memory_limit, and its results do not. It gets " +
        "at most a thread for each 32 MiB of the limit, and half as many whenever it runs out.",
      columns: [...race("native", "portable", "streamed", "cpu"), mebibytes("Device peak", extra)],
    },
    scaling: {
      note:
        "Extra memory is the query's peak on the device, its result included, at the larger size.",
      columns: [
        lacuna,
        first,
        time("On ten times the rows", ofTenfold(native)),
        ratio("Growth", ofTenfold(native), native),
        mebibytes("Extra memory", ofTenfold(extra)),
        percent("Of its input", ofTenfold(over(extra, input))),
      ],
    },
    cold: {
      note:
        "A fresh process, with the columns in host memory. The first query compiles its shaders.",
      columns: [
        ...["Start-up", "Upload", "First query"].map((heading, i) => time(heading, cold[i])),
        time("In all", (...at) => cold.reduce((total, part) => total + part(...at)!, 0)),
        time("Later queries", native),
        time("CPU engine, first query", figure("cpu", "firstMs")),
        time("DuckDB, first query", figure("duckdb", "firstMs")),
      ],
    },
    auto: {
      note: "One query in a fresh process, from host columns to a host result.",
      columns: choices,
    },
    "auto-files": { note: process, columns: choices },
    cpu: { note: resident, columns: peers },
    load: {
      note: "The whole life of a process.",
      columns: [
        time("Lacuna", ms("auto")),
        time("Lacuna, first", fastest("firstMs", "auto")),
        ratio("÷ an empty script", ms("auto"), ofBaseline(ms("auto"))),
        ...duckdb,
      ],
    },
    billion: {
      note: "Streamed is from host memory, under a memoryLimit of 2 GiB for a billion rows.",
      columns: [
        time("Resident", native),
        time("Resident, first", fastest("firstMs", "native")),
        time("Upload", figure("native", "uploadMs")),
        time("Streamed", ms("streamed")),
        mebibytes("Streamed peak", figure("streamed", "extraBytes")),
        ...duckdb,
      ],
    },
  };
}
