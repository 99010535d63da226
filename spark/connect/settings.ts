/** The most rows that a limit takes from a sort by keeping them in a heap. */
export const MAX_HEAP_ROWS = 100_000;

/** Lowering relies on these, whatever the cluster's defaults are. They hold for one session. */
export const SETTINGS: Readonly<Record<string, string>> = {
  // Every error is raised on purpose, so no operator of Spark's may raise one of its own.
  "spark.sql.ansi.enabled": "false",
  // Spark takes a round for each projection that reads the one below it.
  "spark.sql.analyzer.maxIterations": "10000",
  "spark.sql.caseSensitive": "true",
  "spark.sql.session.timeZone": "UTC",
  "spark.sql.legacy.statisticalAggregate": "false",
  "spark.sql.legacy.javaCharsets": "true",
  "spark.sql.execution.arrow.useLargeVarTypes": "false",
  "spark.sql.execution.arrow.compression.codec": "none",
  "spark.sql.execution.topKSortFallbackThreshold": String(MAX_HEAP_ROWS + 1),
  "spark.sql.files.ignoreCorruptFiles": "false",
  "spark.sql.files.ignoreMissingFiles": "false",
};
