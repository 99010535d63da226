// Each value is a hash of its row number, so JavaScript and SQL make the same table with no copy.

/** A column of codes in `[first, first + count)`. */
export interface ColumnSpec {
  readonly name: string;
  /**
   * An `f64` is its code in millionths, and `text` is `id` and the code, held in a dictionary.
   * `plain` is the same with no dictionary. A union takes its member (`i32`, `i64`, `f32` or `f64`)
   * from the code's last two bits, and its value from the others.
   */
  readonly type: "i32" | "f64" | "text" | "plain" | "union";
  readonly count: number;
  readonly first: number;
  /** Columns with one seed and count hold the same codes. */
  readonly seed: number;
  /** The share of rows that are missing. */
  readonly missing?: number;
  /** The share of rows that hold the middle code in place of a uniform one. */
  readonly skew?: number;
  /** A prime. If given, the rows step through the codes by it, so `count` rows repeat none. */
  readonly stride?: number;
  /** The width to which text pads its code. */
  readonly digits?: number;
}

export interface TableSpec {
  readonly rows: number;
  readonly columns: readonly ColumnSpec[];
}

export type TableSpecs = Readonly<Record<string, TableSpec>>;

/** Numbers, or for text indices into {@link labelsOf}. A missing row holds -1. */
export interface Generated {
  readonly values: Int32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;
  /** An Arrow validity bitmap. */
  readonly validity: Uint8Array<ArrayBuffer>;
}

const WORD = 2 ** 32;
const GOLDEN = 0x9e3779b1, MIX_1 = 0x85ebca6b, MIX_2 = 0xc2b2ae35;
const MISSING_MIX = 0x2545f491, SKEW_MIX = 0x27d4eb2f;

export function generateColumn(spec: ColumnSpec, rows: number): Generated {
  const { count, type } = spec, fractional = type === "f64";
  const values = fractional ? new Float64Array(rows) : new Int32Array(rows);
  const validity = new Uint8Array(Math.ceil(rows / 8)).fill(255);
  const first = type === "text" ? 0 : spec.first, step = (spec.stride ?? 0) % count;
  const salt = saltOf(spec) | 0, scale = count / WORD;
  const missing = threshold(spec.missing), skew = threshold(spec.skew);
  for (let row = 0, stepped = 0; row < rows; row++) {
    let hash = Math.imul(row, GOLDEN) ^ salt;
    hash = Math.imul(hash ^ hash >>> 16, MIX_1);
    hash = Math.imul(hash ^ hash >>> 13, MIX_2);
    hash ^= hash >>> 16;
    let code = step === 0 ? (hash >>> 0) * scale | 0 : stepped;
    stepped += stepped + step < count ? step : step - count;
    if (Math.imul(hash, SKEW_MIX) >>> 0 < skew) code = count >> 1;
    values[row] = fractional ? (first + code) / 1e6 : first + code;
    if (Math.imul(hash, MISSING_MIX) >>> 0 < missing) {
      values[row] = -1;
      validity[row >>> 3] ^= 1 << (row & 7);
    }
  }
  return { values, validity };
}

/** The UTF-8 of each code's text, end to end. A missing row has none. */
export function bytesOf(
  codes: Int32Array,
  digits: number,
): { data: Uint8Array; valueOffsets: Int32Array } {
  const data = new Uint8Array(codes.length * (2 + digits));
  const valueOffsets = new Int32Array(codes.length + 1);
  for (let row = 0, end = 0; row < codes.length; row++) {
    if (codes[row] >= 0) {
      data[end++] = 105, data[end++] = 100;
      for (let i = digits - 1, code = codes[row]; i >= 0; i--, code = code / 10 | 0) {
        data[end + i] = 48 + code % 10;
      }
      end += digits;
    }
    valueOffsets[row + 1] = end;
  }
  return { data, valueOffsets };
}

/** The text of each code of a text column, in order. */
export function labelsOf({ first, count, digits = 0 }: ColumnSpec): string[] {
  return Array.from({ length: count }, (_, i) => `id${String(first + i).padStart(digits, "0")}`);
}

/** DuckDB's SQL for the codes of `columns`, given SQL for a table of row numbers named `i`. */
export function codesSql(columns: readonly ColumnSpec[], rowNumbers: string): string {
  const times = (value: string, factor: number): string =>
    `((${value}) * ${factor}::ubigint & ${WORD - 1}::ubigint)`;
  const stages: ((hash: string, spec: ColumnSpec) => string)[] = [
    (_, spec) => `xor(${times("i", GOLDEN)}, ${saltOf(spec)}::ubigint)`,
    (hash) => times(`xor(${hash}, ${hash} >> 16)`, MIX_1),
    (hash) => times(`xor(${hash}, ${hash} >> 13)`, MIX_2),
    (hash) => `xor(${hash}, ${hash} >> 16)`,
  ];
  const codeOf = ({ name, count, first, stride, missing, skew }: ColumnSpec): string => {
    let code = stride === undefined
      ? `floor(${name}::double * (${count}::double / ${WORD}))::int`
      : `(i * ${stride}::ubigint % ${count}::ubigint)::int`;
    if (skew) code = `if(${times(name, SKEW_MIX)} < ${threshold(skew)}, ${count >> 1}, ${code})`;
    code = `${first} + ${code}`;
    return missing
      ? `if(${times(name, MISSING_MIX)} < ${threshold(missing)}, null, ${code})`
      : code;
  };
  const select = (value: (spec: ColumnSpec) => string): string =>
    columns.map((spec) => `${value(spec)} as ${spec.name}`).join(", ");

  const hashes = stages.reduce(
    (from, stage) => `select i, ${select((spec) => stage(spec.name, spec))} from (${from})`,
    rowNumbers,
  );
  return `select ${select(codeOf)} from (${hashes})`;
}

function saltOf(spec: ColumnSpec): number {
  return Math.imul(spec.seed, MIX_2) >>> 0;
}

function threshold(share = 0): number {
  return Math.floor(share * WORD);
}
