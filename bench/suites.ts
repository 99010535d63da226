import { groupTable, joinTables, studyTable } from "./data/shapes.ts";
import type { TableSpec, TableSpecs } from "./data/generate.ts";
import { CORE, FILTER_GROUP, SORT } from "./questions/core.ts";
import { GROUPBY } from "./questions/groupby.ts";
import { JOIN } from "./questions/join.ts";
import { SKEW, skewTables } from "./questions/skew.ts";
import { UNIONS, unionTable } from "./questions/unions.ts";
import type { Settings } from "./settings.ts";
import type {
  Contender,
  QueryWorkload,
  Question,
  Script,
  ScriptWorkload,
  Workload,
} from "./workload.ts";

const MISSING = 0.05;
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
  const smaller = at(tenth(rows)).map((each, i) => ({ ...each, suite: "scaling", place: 100 * i }));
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

function scripts(suite: string, x: TableSpec, missing: number, list: Script[]): ScriptWorkload {
  const contenders = [...new Set(list.flatMap(({ files }) => Object.keys(files)))] as Contender[];
  return { suite, rows: x.rows, missing, tables: { x }, contenders, scripts: list };
}

const LOAD: Script[] = [
  { name: "empty", title: "An empty script", files: { auto: "empty" }, copies: 0 },
  { name: "import", title: "Import", files: { auto: "import" }, copies: 0, baseline: "empty" },
  {
    name: "summary",
    title: "Read a small CSV and print describe()",
    files: { auto: "summary", duckdb: "summary_duckdb" },
    copies: 1,
    baseline: "empty",
  },
];

const CSV: Script[] = [
  { name: "idle", title: "Import and read nothing", files: { auto: "idle" }, copies: 0 },
  {
    name: "read-all",
    title: "Read every column, then sum v1 by id1",
    files: { auto: "read_all", duckdb: "read_all_duckdb", arquero: "read_arquero" },
    copies: 1,
    baseline: "idle",
  },
  {
    name: "read",
    title: "Read only those two columns, and the same sum",
    files: { auto: "read", duckdb: "read_duckdb", polars: "read_polars" },
    copies: 1,
    baseline: "idle",
  },
  ...[1, 8].map((copies) => ({
    name: `scan-${copies}`,
    title: `scanCsv of ${copies === 1 ? "the file" : `${copies} copies`}, and the same sum`,
    files: { auto: "scan", duckdb: "read_duckdb" },
    copies,
    baseline: "idle",
  })),
];

function tenth(rows: number): number {
  return Math.round(rows / 10);
}

/** The workloads of each suite, in the order in which they run. */
export const SUITES: Readonly<Record<string, (settings: Settings) => Workload[]>> = {
  core: ({ rows }) => [core(rows)],
  groupby: ({ rows, missing }) => missing.map((share) => groupby(rows, share)),
  join: ({ rows, missing }) => missing.map((share) => join(rows, share)),
  sort: ({ rows }) => [sort(rows)],
  unions: ({ rows }) => [
    workload("unions", rows, UNIONS, WITH_DUCKDB, { tables: { x: unionTable(rows, MISSING) } }),
  ],
  skew: ({ rows }) => [
    workload("skew", rows, SKEW, WITH_DUCKDB, { tables: skewTables(rows, MISSING) }),
  ],
  scaling: ({ rows }) => scaling(rows),
  cold: ({ rows }) => CORE.map((each) => workload("cold", rows, [each], ["cpu", ...WITH_DUCKDB])),
  auto: ({ rows }) => auto(rows),
  cpu: ({ rows, missing }) =>
    missing.map((share) =>
      workload("cpu", tenth(rows), GROUPBY.slice(0, 5), ["cpu", "duckdb", "arquero"], {
        missing: share,
      })
    ),
  load: () => [{ ...scripts("load", studyTable(469, 0.25), 0.25, LOAD), alternate: true }],
  csv: ({ rows }) => [scripts("csv", groupTable(tenth(rows), 0), 0, CSV)],
  billion: ({ rows }) => [
    workload("billion", 10 * rows, [FILTER_GROUP], ["streamed", ...WITH_DUCKDB]),
  ],
};

export function workloadsOf(settings: Settings): Workload[] {
  const names = settings.suites.length > 0 ? settings.suites : Object.keys(SUITES);
  return names.flatMap((name) => {
    if (Object.hasOwn(SUITES, name)) return SUITES[name](settings);
    throw new RangeError(`Cannot run ${name}: the suites are ${Object.keys(SUITES).join(", ")}`);
  });
}
