/** The formats that Lacuna writes, by the endings of their files' names. */
export const ENDINGS = {
  Csv: /\.[ct]sv(\.gz)?$/i,
  Parquet: /\.(parquet|pq)(\.gz)?$/i,
  Arrow: /\.(arrows?|feather|ipc)(\.gz)?$/i,
  Json: /\.(jsonl?|ndjson)(\.gz)?$/i,
} as const;

export type Format = keyof typeof ENDINGS;

const OTHER_FORMATS = /\.(xls[xmb]?|ods|rds|rdata|rda|dta|sav|sas7bdat|orc|avro)(\.gz)?$/i;
const OTHER_CODECS = /\.(zip|bz2|xz|zst|7z)$/i;

/** Refuses a name from which other programs would expect something else than `format`. */
export function checkEnding(path: string, format: Format): void {
  if (ENDINGS[format].test(path)) return;
  const named = Object.entries(ENDINGS).find(([, ending]) => ending.test(path))?.[0];
  const advice = named !== undefined
    ? `Use write${named}, or another name`
    : OTHER_FORMATS.test(path)
    ? "Lacuna does not write that one, so use another name"
    // Some writers name a Parquet file after the codec of its pages.
    : OTHER_CODECS.test(path) && format !== "Parquet"
    ? "To compress the file, end its name in .gz"
    : undefined;
  if (advice === undefined) return;
  throw new TypeError(
    `Cannot write ${path} with write${format}: the name is that of another format. ${advice}`,
  );
}
