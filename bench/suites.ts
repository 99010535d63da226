import { groupTable, joinTables, studyTable } from "./data/shapes.ts";
import { tableFile } from "./data/files.ts";
import type { TableSpecs } from "./data/generate.ts";
import { textFiles, uploadFiles } from "./data/text.ts";
import { ANALYSIS, analysisFiles } from "./questions/analysis.ts";
import { CORE, FILTER_GROUP, SORT } from "./questions/core.ts";
import { GROUPBY } from "./questions/groupby.ts";
import { JOIN } from "./questions/join.ts";
import { SKEW, skewTables } from "./questions/skew.ts";
import { SPILL, SPILL_ROW_BYTES, spillTables } from "./questions/spill.ts";
import { TEXT, UPLOAD } from "./questions/text.ts";
import { tpchQuestions } from "./questions/tpch.ts";
import { UNIONS, unionTable } from "./questions/unions.ts";
import type { Settings } from "./settings.ts";
import { tpchFiles } from "./tpch/tables.ts";
import type {
  Contender,
  QueryWorkload,
  Question,
  Script,
  ScriptWorkload,
  Workload,
} from "./workload.ts";

const ROWS = 1e8, TEXT_ROWS = 3e7, MISSING = 0.05;
/** DuckDB runs out of memory under a smaller limit, and its join may need more. */
const LEAST_MEMORY = 2 ** 26;
const WITH_DUCKDB: readonly Contender[] = ["native", "duckdb"];

/** Questions on the columns of the group-by table that they read, unless `tables` are given. */
function workload(
  suite: string,
  rows: number,
  questions: readonly Question[],
  contenders: readonly Contender[],
  { missing = MISSING, tables }: { missing?: number; tables?: TableSpecs } = {},
): QueryWorkload {
  tables ??= { x: groupTable(rows, missing, questions.flatMap(({ reads }) => reads!)) };
  return { suite, rows, missing, questions, contenders, tables };
}

/** Polars is slow to load and to run, so it takes part at the usual share of missing values only. */
function withPeers(missing: number): readonly Contender[] {
  return missing === MISSING ? [...WITH_DUCKDB, "polars"] : WITH_DUCKDB;
}

function core(rows: number): QueryWorkload {
  return workload("core", rows, CORE, ["native", "portable", "standard", "duckdb", "polars"]);
}

function groupby(rows: number, missing: number): QueryWorkload {
  return workload("groupby", rows, GROUPBY, withPeers(missing), { missing });
}

function join(rows: number, missing: number): QueryWorkload {
  const tables = joinTables(rows, missing);
  return workload("join", rows, JOIN, withPeers(missing), { missing, tables });
}

function sort(rows: number): QueryWorkload {
  const tables = { x: groupTable(rows, MISSING, ["id6", "v3"]) };
  return workload("sort", rows, [SORT], withPeers(MISSING), { tables });
}

function scaling(rows: number): Workload[] {
  const at = (size: number): QueryWorkload[] =>
    [core(size), groupby(size, MISSING), join(size, MISSING), sort(size)]
      .map((each) => ({ ...each, contenders: WITH_DUCKDB }));
  const smaller = at(Math.round(rows / 10)).map((each, i) => ({
    ...each,
    suite: "scaling",
    place: 100 * i,
  }));
  return [...at(rows), ...smaller];
}

function auto(rows: number): Workload[] {
  const sizes: number[] = [];
  for (let size = 1000; size < rows; size *= 10) sizes.push(size);
  return [CORE[0], CORE[3], GROUPBY[5]].flatMap((question) =>
    [...sizes, rows].map((size) => (
      { ...workload("auto", size, [question], ["auto", "cpu", "gpu", "duckdb"]), once: true }
    ))
  );
}

function scripts(
  about: Omit<ScriptWorkload, "contenders" | "scripts">,
  list: Script[],
): ScriptWorkload {
  const contenders = [...new Set(list.flatMap(({ commands }) => Object.keys(commands)))];
  return { ...about, contenders: contenders as Contender[], scripts: list };
}

function load(): ScriptWorkload {
  const rows = 469, missing = 0.25;
  const files = { x: tableFile("study", studyTable(rows, missing), "csv") };
  return scripts({ suite: "load", rows, missing, files, alternate: true }, [
    { name: "empty", title: "An empty script", commands: { auto: ["empty"] } },
    { name: "import", title: "Import", commands: { auto: ["import"] }, baseline: "empty" },
    {
      name: "summary",
      title: "Read a small CSV and print describe()",
      commands: { auto: ["summary"], duckdb: ["summary_duckdb"] },
      baseline: "empty",
    },
  ]);
}

const FILE_JOBS = {
  few: "sum by 100 text keys",
  many: "sum and mean by N/100 text keys",
  load: "load every column, then the first sum",
};

function fileJobs(rows: number, { noGpu }: Settings): ScriptWorkload[] {
  const place = noGpu ? "host" : "gpu";
  return Object.entries({ csv: "CSV", parquet: "Parquet" }).map(([format, label], i) => {
    const files = { x: tableFile("groupby", groupTable(rows, 0), format) };
    const list = Object.entries(FILE_JOBS).map(([job, title]) => ({
      name: `${format}-${job}`,
      title: `${label}: ${title}`,
      commands: {
        scan: ["file", "scan", job, place],
        read: ["file", "read", job, place],
        duckdb: ["file_duckdb", job],
        polars: ["file_polars", job],
      },
    }));
    return scripts({ suite: "files", rows, missing: 0, files, place: 10 * i }, list);
  });
}

/** From a file of about 10 KB, with a hundred times the rows at each step. */
function autoFiles(rows: number): ScriptWorkload[] {
  const sizes: number[] = [];
  for (let size = 200; size < rows; size *= 100) sizes.push(size);
  return [...sizes, rows].flatMap((size) =>
    ["csv", "parquet"].map((format, i) => {
      const files = { x: tableFile("groupby", groupTable(size, 0), format) };
      const list = (["few", "many"] as const).map((job) => ({
        name: `${format}-${job}`,
        title: FILE_JOBS[job],
        commands: {
          auto: ["file_engine", "auto", job],
          cpu: ["file_engine", "cpu", job],
          gpu: ["file_engine", "gpu", job],
          duckdb: ["file_duckdb", job],
        },
      }));
      return scripts({ suite: "auto-files", rows: size, missing: 0, files, place: 10 * i }, list);
    })
  );
}

function tpchTables(scale: number): Pick<Workload, "rows" | "missing" | "size" | "files"> {
  return { rows: 6e6 * scale, missing: 0, size: `Scale ${scale}`, files: tpchFiles(scale) };
}

function tpchScript(scale: number, { noGpu }: Settings): ScriptWorkload {
  const rest = [noGpu ? "host" : "gpu", `${scale}`];
  return scripts({ suite: "tpch-files", ...tpchTables(scale) }, [{
    name: "tpch",
    title: "Load the eight tables from Parquet, and run the 22 queries once",
    commands: {
      scan: ["tpch", "scan", ...rest],
      read: ["tpch", "read", ...rest],
      duckdb: ["tpch_duckdb", `${scale}`],
    },
  }]);
}

/** The workloads of each suite, in the order in which they run. */
export const SUITES: Readonly<Record<string, (settings: Settings) => Workload[]>> = {
  core: ({ rows = ROWS }) => [core(rows)],
  groupby: ({ rows = ROWS, missing }) => missing.map((share) => groupby(rows, share)),
  join: ({ rows = ROWS, missing }) => missing.map((share) => join(rows, share)),
  sort: ({ rows = ROWS }) => [sort(rows)],
  text: ({ rows = TEXT_ROWS }) => [{
    suite: "text",
    rows,
    missing: 0,
    files: textFiles(rows),
    questions: TEXT,
    contenders: [...WITH_DUCKDB, "portable"],
  }],
  upload: ({ rows = TEXT_ROWS }) => [{
    suite: "upload",
    rows,
    missing: 0,
    files: uploadFiles(rows),
    onHost: true,
    questions: UPLOAD,
    contenders: WITH_DUCKDB,
  }],
  tpch: ({ scales }) =>
    scales.map((scale) => (
      {
        suite: "tpch",
        ...tpchTables(scale),
        questions: tpchQuestions(scale),
        contenders: WITH_DUCKDB,
      }
    )),
  files: (settings) => fileJobs(settings.rows ?? ROWS, settings),
  "tpch-files": (settings) => settings.scales.map((scale) => tpchScript(scale, settings)),
  analysis: ({ rows = ROWS }) => [{
    suite: "analysis",
    rows,
    missing: 0,
    files: analysisFiles(rows),
    questions: ANALYSIS,
    contenders: WITH_DUCKDB,
  }],
  unions: ({ rows = ROWS }) => [
    workload("unions", rows, UNIONS, WITH_DUCKDB, { tables: { x: unionTable(rows, MISSING) } }),
  ],
  skew: ({ rows = ROWS }) => [
    workload("skew", rows, SKEW, WITH_DUCKDB, { tables: skewTables(rows, MISSING) }),
  ],
  spill: ({ rows = ROWS }) => [{
    ...workload("spill", rows, SPILL, ["streamed", ...WITH_DUCKDB], {
      missing: 0,
      tables: spillTables(rows),
    }),
    memoryLimit: Math.max(LEAST_MEMORY, Math.round(rows * SPILL_ROW_BYTES / 4)),
  }],
  scaling: ({ rows = ROWS }) => scaling(rows),
  cold: ({ rows = ROWS }) =>
    CORE.map((each) => workload("cold", rows, [each], ["cpu", ...WITH_DUCKDB])),
  auto: ({ rows = ROWS }) => auto(rows),
  "auto-files": ({ rows = ROWS }) => autoFiles(rows),
  cpu: ({ rows = ROWS / 10, missing }) =>
    missing.map((share) =>
      workload("cpu", rows, GROUPBY.slice(0, 5), ["cpu", "duckdb", "arquero"], { missing: share })
    ),
  load: () => [load()],
  billion: ({ rows = 10 * ROWS }) => [
    workload("billion", rows, [FILTER_GROUP], ["streamed", ...WITH_DUCKDB]),
  ],
};

export function workloadsOf(settings: Settings): Workload[] {
  const names = settings.suites.length > 0 ? settings.suites : Object.keys(SUITES);
  return names.flatMap((name) => {
    if (Object.hasOwn(SUITES, name)) return SUITES[name](settings);
    throw new RangeError(`Cannot run ${name}: the suites are ${Object.keys(SUITES).join(", ")}`);
  });
}
