// deno-lint-ignore-file no-control-regex
import { quote } from "../columns/show_value.ts";

type Signature = readonly [start: RegExp, format: string, advice: string];

const AS_CSV = "save it as CSV", UNPACK = "unpack it first";
const R_DATA = "save it from R with write.csv or arrow::write_parquet";

/** Formats that no text file can be taken for, by their first bytes. */
const BINARY: readonly Signature[] = [
  [/^PAR1[\0-\x08\x0e-\x1f]/, "Parquet", "use readParquet"],
  [/^(ARROW1\0|\xff{4})/, "Arrow", "use readArrow"],
  [/^FEA1\0/, "Feather 1", "save it as Feather 2, which is Arrow"],
  [/^PK\x03\x04.*opendocument\.spreadsheet/s, "an OpenDocument spreadsheet (.ods)", AS_CSV],
  [/^PK\x03\x04.*(xl\/|\[Content_Types\])/s, "an Excel workbook (.xlsx)", "use readExcel"],
  [/^PK\x03\x04/, "a zip archive or an Excel workbook (.xlsx)", `${UNPACK}, or use readExcel`],
  [/^\xd0\xcf\x11\xe0/, "an Excel workbook (.xls)", `${AS_CSV}, or as .xlsx for readExcel`],
  [/^([XB]\n(\0{3}[\x02\x03]|[\x02\x03]\0{3}))/, "R data (.rds)", R_DATA],
  [/^RD[XAB][23]\n[XAB]\n/, "R data (.RData)", R_DATA],
  [/^(<stata_dta>|[\x66-\x73][\x01\x02]\x01)/, "Stata data (.dta)", AS_CSV],
  [/^\$FL[23]@\(#\)/, "SPSS data (.sav)", AS_CSV],
  [/^\0{12}\xc2\xea\x81\x60/, "SAS data (.sas7bdat)", AS_CSV],
  [/^HEADER RECORD\*{7}LIB/, "SAS transport data (.xpt)", AS_CSV],
  [/^SQLite format 3\0/, "an SQLite database", AS_CSV],
  [/^.{8}DUCK.\0\0\0/s, "a DuckDB database", AS_CSV],
  [/^(\x89HDF|MATLAB \d\.\d MAT-file)/, "HDF5 or MATLAB data", AS_CSV],
  [/^\x93NUMPY/, "a NumPy array (.npy)", AS_CSV],
  [/^\x80[\x02-\x05]/, "a Python pickle", AS_CSV],
  [/^Obj\x01/, "Avro", AS_CSV],
  [/^ORC[\0-\x08\x0e-\x1f]/, "ORC", AS_CSV],
  [/^%PDF-\d/, "a PDF document", AS_CSV],
  [/^\x1f\x8b/, "gzip", "a name that ends in .gz is decompressed"],
  [/^BZh[1-9]1AY&SY/, "bzip2, as an .rds file may be", UNPACK],
  [/^\xfd7zXZ\0/, "xz, as an .rds file may be", UNPACK],
  [/^\x28\xb5\x2f\xfd/, "Zstandard", UNPACK],
  [/^(7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ])/s, "an archive", UNPACK],
];

/** Text that is in no columns. */
const MARKUP: readonly Signature[] = [
  [/^(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:/, "JSON", "use readJson"],
  [/^(\xef\xbb\xbf)?\s*<(!doctype html|html[\s>])/i, "a web page (HTML)", "check its address"],
  [/^(\xef\xbb\xbf)?<\?xml /, "XML", AS_CSV],
  [/^(\xef\xbb\xbf)?```\w*\r?\n/, "a block of Markdown", "remove the lines that begin with ```"],
];

/** What a file may well be, once it has failed to be another thing. */
const LIKELY: readonly Signature[] = [
  [/^PAR1/, "Parquet", "use readParquet"],
  [/^ARROW1/, "Arrow", "use readArrow"],
  [/^FEA1/, "Feather 1", "save it as Feather 2, which is Arrow"],
  [/^(\xff\xfe|\xfe\xff)/, "UTF-16", "save it as UTF-8"],
  [/^(\xef\xbb\xbf)?\s*[[{]/, "JSON", "use readJson"],
];

const TELLING_BYTES = 512;

function signatureOf(head: Uint8Array, among: readonly Signature[]): Signature | undefined {
  const mark = markAt(head, 0, TELLING_BYTES);
  return among.find(([start]) => start.test(mark));
}

/** The error for a file that begins with `head`, if that shows it to be binary, or else `markup`. */
export async function otherFormat(
  label: string,
  head: Uint8Array,
  markup: boolean,
): Promise<SyntaxError | undefined> {
  let found = signatureOf(head, markup ? [...BINARY, ...MARKUP] : BINARY);
  if (found?.[1] === "gzip") found = signatureOf(await startOfGzip(head), BINARY) ?? found;
  if (found === undefined) return;
  return new SyntaxError(`Cannot read ${label} as CSV: it looks like ${found[1]}; ${found[2]}`);
}

/** R compresses its files under their own names. */
async function startOfGzip(head: Uint8Array): Promise<Uint8Array> {
  const { codecs } = await import("../platform/codecs.ts");
  return await codecs.gunzipStart(head.subarray(0, TELLING_BYTES)).catch(() => head);
}

/** The first `count` bytes from `at`, a character each. */
export function markAt(bytes: Uint8Array, at: number, count: number): string {
  return String.fromCharCode(...bytes.subarray(Math.max(0, at), at + count));
}

/** The error for a file that begins with `head` and is not of `format`. */
export function wrongFormat(label: string, format: string, head: Uint8Array): SyntaxError {
  const [, found, advice] = signatureOf(head, [...BINARY, ...MARKUP, ...LIKELY]) ?? [];
  const state = head.length === 0
    ? "it is empty"
    : found === undefined
    ? `it is something else, which begins ${quote(markAt(head, 0, 8))}`
    : `it looks like ${found}; ${advice}`;
  return new SyntaxError(`Cannot read ${label} as ${format}: ${state}`);
}

/** The error for a file that a decoder of `format` failed on. */
export function damagedFile(label: string, format: string, cause: unknown): SyntaxError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SyntaxError(
    `Cannot read ${label} as ${format}: it is damaged, or uses what Lacuna lacks (${reason})`,
    { cause },
  );
}

/** The error for a file that begins as `format` does and ends too soon. */
export function truncatedFile(label: string, format: string): SyntaxError {
  return new SyntaxError(
    `Cannot read ${label} as ${format}: its end is missing, so it is cut short or still being written`,
  );
}
