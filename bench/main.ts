import { join } from "node:path";
import { measure } from "./measure.ts";
import { drawChart } from "./report/chart.ts";
import { formatMs, Results } from "./report/results.ts";
import { drawTables } from "./report/tables.ts";
import { parseSettings, type Settings, USAGE } from "./settings.ts";
import type { Result } from "./workload.ts";

async function save(results: Results, { out, bandwidth }: Settings): Promise<void> {
  if (out === undefined) return;
  await Deno.mkdir(out, { recursive: true });
  const lines = results.all.map((result) => JSON.stringify(result));
  await Deno.writeTextFile(join(out, "results.json"), `[\n${lines.join(",\n")}\n]\n`);
  await Deno.writeTextFile(join(out, "results.md"), drawTables(results, bandwidth));
  await Deno.writeTextFile(join(out, "chart.svg"), drawChart(results));
}

function progressLine(result: Result, results: Results): string {
  const { suite, question, contender, rows, missing, firstMs, ms } = result;
  return [
    `${Math.round(performance.now() / 1000)}s`.padStart(4),
    `${suite} ${rows.toExponential().replace("+", "")} ${100 * missing}%`.padEnd(15),
    question.padEnd(13),
    contender.padEnd(8),
    ms === undefined
      ? ""
      : `first ${formatMs(firstMs!).padStart(7)}, then ${formatMs(ms).padStart(7)} ms`,
    results.faultOf(result) ?? (results.isChecked(result) ? "right" : ""),
  ].join(" ");
}

async function main(settings: Settings): Promise<boolean> {
  const results = new Results();
  for (const file of settings.merge) {
    for (const result of JSON.parse(await Deno.readTextFile(file))) results.add(result);
  }
  if (!settings.report) {
    for await (const result of measure(settings)) {
      results.add(result);
      console.error(progressLine(result, results));
      await save(results, settings);
    }
  }
  if (results.all.length === 0) throw new RangeError("Cannot report: the options leave no query");
  await save(results, settings);
  console.log(drawTables(results, settings.bandwidth));
  return results.all.every((result) => results.faultOf(result) === undefined);
}

try {
  const settings = parseSettings(Deno.args);
  if (settings.help) console.log(USAGE);
  else if (!await main(settings)) Deno.exitCode = 1;
} catch (error) {
  console.error(`${(error as Error).message}\nSee --help.`);
  Deno.exitCode = 2;
}
