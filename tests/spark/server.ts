import { deepStrictEqual } from "node:assert";
import { type Cluster, type Frame, spark } from "../../mod.ts";

/** The connection string of the server that `scripts/spark-run` started. */
export function serverUrl(): string {
  const url = Deno.env.get("SPARK_REMOTE");
  if (!url) throw new Error("Cannot test Spark: SPARK_REMOTE is not set. Run scripts/spark-test");
  return url;
}

/** Tests share a session, because executors compile their code afresh for each. */
const SESSION = "00000000-0000-4000-8000-000000000000";

/** Declares a test with a connection and an empty folder of its own. */
export function testCluster(
  title: string,
  test: (cluster: Cluster, folder: string) => Promise<void>,
): void {
  Deno.test(title, async () => {
    const folder = await Deno.makeTempDir();
    try {
      await using cluster = await spark(`${serverUrl()};session_id=${SESSION}`);
      await test(cluster, folder);
    } finally {
      await Deno.remove(folder, { recursive: true });
    }
  });
}

/** `actual` with each float that is within rounding of its place in `expected` replaced by that. */
function rounded(actual: unknown, expected: unknown): unknown {
  if (typeof actual === "number" && typeof expected === "number" && actual !== expected) {
    return Math.abs(actual - expected) <= 1e-9 * Math.max(1, Math.abs(actual)) && isFinite(actual)
      ? expected
      : actual;
  }
  if (!Array.isArray(actual) || !Array.isArray(expected)) return actual;
  return actual.map((value, i) => rounded(value, expected[i]));
}

/** Equal names, types, rows and order. Columns of `f64` may differ by rounding. */
export async function assertAgrees(
  onSpark: Frame,
  local: Frame,
  engine: Cluster,
  label = "",
): Promise<void> {
  const actual = await onSpark.collect({ engine }),
    expected = await local.collect({ engine: "cpu" });
  const [found, wanted] = [actual, expected].map((frame) =>
    frame.columnNames.map((name) =>
      [name, frame.types[name], frame.column(name).toArray()] as const
    )
  );
  deepStrictEqual({
    label,
    rows: actual.rowCount,
    columns: found.map((column, i) => column[1] === "f64" ? rounded(column, wanted[i]) : column),
  }, { label, rows: expected.rowCount, columns: wanted });
}
