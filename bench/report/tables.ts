import { isPeer } from "../workload.ts";
import { type Layout, layoutsOf } from "./layouts.ts";
import { headOf, type Results, type Row } from "./results.ts";

/** The Markdown tables of every suite that has results. */
export function drawTables(results: Results, bandwidth?: number): string {
  const distinct = (key: "host" | "engine"): string =>
    [...new Set(results.all.flatMap((result) => result[key] ?? []))].join("; ");
  const parts = [
    `${[distinct("host"), distinct("engine")].filter(Boolean).join(". ")}.`,
    `Times are in milliseconds. "First" is the first run, and the others are the median of ${
      laterRuns(results)
    }. ` +
    "† marks a result that stays on the device, as the peers' results stay in their memory.",
  ];
  for (const [suite, layout] of Object.entries(layoutsOf(bandwidth))) {
    const rows = results.rows.filter((row) => headOf(row).suite === suite);
    if (rows.length > 0) parts.push(`## ${suite}`, layout.note);
    // The sizes of `auto` share a table.
    const tables = Map.groupBy(rows, (row) => suite === "auto" ? "" : sizeOf(row));
    for (const [size, group] of tables) parts.push(drawTable(size, group, layout, results));
  }
  return `${parts.join("\n\n")}\n`;
}

export function sizeOf(row: Row): string {
  const { rows, missing, size } = headOf(row);
  return size ?? `${rows.toLocaleString("en-US")} rows, ${100 * missing}% missing`;
}

function drawTable(size: string, rows: Row[], layout: Layout, results: Results): string {
  const columns = layout.columns.filter(({ cell }) => rows.some((row) => cell(row, results)));
  const lines = [
    [size || "Query", ...columns.map(({ heading }) => heading), "Answer"],
    ["---", ...columns.map(() => "--:"), "---"],
    ...rows.map((row) => {
      const { question, title, large } = headOf(row);
      return [
        `\`${question}\` ${title}${large ? " †" : ""}${size ? "" : `, ${sizeOf(row)}`}`,
        ...columns.map(({ cell }) => cell(row, results) ?? ""),
        verdictOf(row, results),
      ];
    }),
  ];
  if (layout.summary) {
    lines.push([
      "Total, or geometric mean",
      ...columns.map((each) => each.summary?.(rows, results) ?? ""),
      "",
    ]);
  }
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function verdictOf(row: Row, results: Results): string {
  const all = [...row.values()];
  const faults = all.filter((result) => results.faultOf(result))
    .map((result) => `${result.contender} ${results.faultOf(result)!.replaceAll("|", "\\|")}`);
  if (faults.length > 0) return faults.join("; ");
  const ours = all.filter(({ contender, checksum }) => !isPeer(contender) && checksum);
  if (ours.length === 0) return "";
  return results.isChecked(ours[0]) ? "right" : "unchecked";
}

function laterRuns(results: Results): string {
  const counts = [...new Set(results.all.flatMap(({ runs }) => runs ?? []))].sort();
  return counts.map((runs) => runs > 2 ? `runs 2 to ${runs}` : `run ${runs} alone`).join(
    ", or of ",
  );
}
