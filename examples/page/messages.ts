// What the page and its worker say to each other.

export const TESTS = {
  eq: "is",
  ne: "is not",
  gt: "is above",
  ge: "is at least",
  lt: "is below",
  le: "is at most",
  contains: "contains",
  isMissing: "is missing",
  isPresent: "is present",
} as const;
export const AGGREGATES = ["mean", "sum", "median", "min", "max", "sd", "countDistinct"] as const;

export interface Filter {
  readonly column: string;
  readonly test: keyof typeof TESTS;
  readonly value: string;
}

export interface Question {
  readonly filters: readonly Filter[];
  readonly keys: readonly string[];
  readonly measures: readonly { column: string; aggregate: typeof AGGREGATES[number] }[];
  readonly engine: "auto" | "cpu" | "gpu";
}

export interface Field {
  readonly name: string;
  readonly type: string;
  readonly numeric: boolean;
}

export interface Bar {
  readonly label: string;
  readonly value: number;
}

export interface Profile {
  readonly missingShare: number;
  /** The commonest values, or with `range` equal bins across it. */
  readonly bars: readonly Bar[];
  readonly range?: readonly [string, string];
}

export interface Answer {
  readonly fields: readonly Field[];
  /** The first rows. `null` is a missing value. */
  readonly cells: readonly (readonly (string | null)[])[];
  readonly rowCount: number;
  readonly chart?: { readonly title: string; readonly bars: readonly Bar[] };
  readonly engine: string;
  readonly milliseconds: number;
  readonly code: string;
}

export type Request =
  | { readonly kind: "open"; readonly file?: File }
  | { readonly kind: "ask"; readonly question: Question }
  | { readonly kind: "save"; readonly format: "csv" | "parquet" }
  | { readonly kind: "cancel" };

export type Reply =
  | { readonly kind: "progress"; readonly doing: string; readonly share?: number }
  | { readonly kind: "idle"; readonly cancelled: boolean }
  | { readonly kind: "warning" | "error"; readonly message: string }
  | { readonly kind: "opened"; readonly title: string; readonly fields: readonly Field[] }
  | { readonly kind: "profile"; readonly index: number; readonly profile: Profile }
  | { readonly kind: "answer"; readonly answer: Answer }
  | { readonly kind: "saved"; readonly file: File };
