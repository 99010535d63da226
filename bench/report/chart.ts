import type { Contender } from "../workload.ts";
import { formatRatio } from "./columns.ts";
import { headOf, type Results, type Row, type Run } from "./results.ts";
import { sizeOf } from "./tables.ts";

const SUITES = ["core", "groupby", "join", "sort", "text", "tpch", "files", "tpch-files"];
const SERIES: readonly { contenders: Contender[]; label: string; colour: string }[] = [
  { contenders: ["native", "scan"], label: "Lacuna", colour: "#0072b2" },
  { contenders: ["duckdb"], label: "DuckDB", colour: "#e69f00" },
  { contenders: ["polars"], label: "Polars", colour: "#767676" },
];
const WIDTH = 980, LEFT = 430, RIGHT = 900, TOP = 64, STEP = 18;

/** An SVG dot plot of each query's time beside the peers', on a logarithmic axis. */
export function drawChart(results: Results): string {
  // Each suite is drawn at its largest size.
  const rows = SUITES.flatMap((suite) => {
    const all = results.rows.filter((row) => headOf(row).suite === suite);
    const [largest] = all.toSorted((a, b) =>
      headOf(b).rows - headOf(a).rows || headOf(b).missing - headOf(a).missing
    );
    return all.filter((row) => sizeOf(row) === sizeOf(largest));
  });
  const timesOf = (run: Run) => (row: Row): (number | undefined)[] =>
    SERIES.map(({ contenders }) =>
      contenders.map((each) => results.msOf(row, each, run)).find(Boolean)
    );
  const times = rows.map(timesOf("ms")), firsts = rows.map(timesOf("firstMs"));
  const powers = [...times, ...firsts].flat().flatMap((ms) => ms ? Math.log10(ms) : []);
  const low = Math.floor(Math.min(0, ...powers)), high = Math.ceil(Math.max(1, ...powers));
  const xOf = (ms: number): number =>
    Math.round(LEFT + (RIGHT - LEFT) * (Math.log10(ms) - low) / (high - low));
  const bottom = TOP + STEP * rows.length;

  const marks = [
    text(
      12,
      22,
      "Time per query. A ring is the first run, and a dot the median of later ones.",
      "start",
    ),
    text(WIDTH - 12, 48, "Faster peer ÷ Lacuna", "end"),
    ...SERIES.filter((_, i) => times.some((row) => row[i])).flatMap(({ label, colour }, i) => [
      dot(LEFT + 90 * i, 44, colour),
      text(LEFT + 90 * i + 10, 48, label, "start"),
    ]),
  ];
  for (let power = low; power <= high; power++) {
    const x = xOf(10 ** power), label = power < 3 ? `${10 ** power} ms` : `${10 ** (power - 3)} s`;
    marks.push(line(x, TOP - 6, x, bottom), text(x, bottom + 16, label, "middle"));
  }
  rows.forEach((row, i) => {
    const y = TOP + STEP * i + STEP / 2, [ours, ...peers] = times[i];
    const lead = Math.min(...peers.map((ms) => ms ?? Infinity)) / ours!;
    marks.push(
      text(LEFT - 14, y + 4, `${headOf(row).suite}: ${headOf(row).title}`, "end"),
      line(LEFT, y, RIGHT, y),
      ...firsts[i].flatMap((ms, at) => ms ? dot(xOf(ms), y, SERIES[at].colour, "none") : []),
      ...times[i].flatMap((ms, at) => ms ? dot(xOf(ms), y, SERIES[at].colour) : []),
      text(WIDTH - 12, y + 4, Number.isFinite(lead) ? formatRatio(lead) : "", "end"),
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 28}" ` +
    `font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="#fff"/>\n` +
    `${marks.join("\n")}\n</svg>\n`;
}

function text(x: number, y: number, content: string, anchor: string): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped}</text>`;
}

function dot(x: number, y: number, colour: string, fill = colour): string {
  return `<circle cx="${x}" cy="${y}" r="4" fill="${fill}" stroke="${colour}"/>`;
}

function line(x1: number, y1: number, x2: number, y2: number): string {
  return `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="#e4e4e4"/>`;
}
