import { countMissing, isPresent } from "../../columns/bitmap.ts";
import type {
  ColumnData,
  FixedArray,
  FixedData,
  Scalar,
  Table,
} from "../../columns/column_data.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { type DictionaryData, isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { formatType, type ScalarType } from "../../columns/types.ts";
import type { DescribeNode } from "../../plan/plan.ts";
import { SUMMABLE } from "../../plan/typing/families.ts";
import type { Measure } from "../../plan/verbs/describe.ts";
import { indexTexts } from "../keys/text_index.ts";
import { interpolate, isWide, readNumbers } from "../numbers.ts";
import { missingRows } from "../rows.ts";
import { spreadOf } from "../sums/group_sums.ts";
import { sumProducts, sumValues } from "../sums/terms.ts";
import type { Kernel, Team } from "../threads/team.ts";

const SORT_NANOSECONDS = 60;

type Summary = Readonly<Record<string, Scalar | undefined>>;

/** One sort of a column gives its distinct values, its extremes and its quartiles. */
export async function describe(team: Team, { schema }: DescribeNode, input: Table): Promise<Table> {
  const named = [...input.columns], cost = named.length * input.rowCount * SORT_NANOSECONDS;
  const rows = (await team.overTasks(SUMMARISE, { named }, named.length, cost))
    .flat().sort(([a], [b]) => a - b).map(([, summary]) => summary);
  const columns = schema.map(({ name, type }) => {
    const values = rows.map((row) => row[name] ?? null);
    return [name, columnOfScalars(values, type as ScalarType)] as const;
  });
  return { rowCount: rows.length, columns: new Map(columns) };
}

export const SUMMARISE: Kernel<{ named: [string, ColumnData][] }, [number, Summary][]> = {
  name: "summarise",
  start({ named }) {
    const summaries: [number, Summary][] = [];
    return {
      run: (at) => void summaries.push([at, summaryOf(...named[at])]),
      finish: () => summaries,
    };
  },
};

function summaryOf(name: string, data: ColumnData): Summary {
  const missing = countMissing(data.validity, data.length), present = data.length - missing;
  const counts = { name, type: formatType(data.type), present, missing };
  if (data.kind === "text") {
    return {
      ...counts,
      distinct: isDictionary(data) ? countTexts(data) : indexTexts(data).index.count,
    };
  }
  if (data.kind !== "fixed") return counts;
  const sorted = sortedValues(data), measured = present > 0 && SUMMABLE.has(data.type);
  return { ...counts, distinct: countRuns(sorted.values), ...measured && measuresOf(sorted) };
}

function countTexts({ codes, validity, texts }: DictionaryData): number {
  const seen = new Uint8Array(textCount(texts));
  let count = 0;
  for (let row = 0; row < codes.length; row++) {
    if (seen[codes[row]] === 1 || !isPresent(validity, row)) continue;
    seen[codes[row]] = 1;
    count++;
  }
  return count;
}

/** The present values in order, NaN last, as doubles wherever those can hold them. */
function sortedValues(data: FixedData): FixedData {
  const wide = isWide(data), missing = missingRows(data.validity, data.length);
  const all = (wide ? data : readNumbers({ ...data, validity: null })).values;
  const values = all === data.values ? all.slice() : all;
  let length = values.length;
  // From the end, so that the value that fills a gap is never itself missing.
  for (let i = missing.length - 1; i >= 0; i--) values[missing[i]] = values[--length];
  const type = wide ? data.type : "f64";
  return { kind: "fixed", type, length, validity: null, values: values.subarray(0, length).sort() };
}

function countRuns(sorted: FixedArray): number {
  let count = Math.min(1, sorted.length);
  for (let i = 1; i < sorted.length && sorted[i - 1] === sorted[i - 1]; i++) {
    count += +(sorted[i] !== sorted[i - 1]);
  }
  return count;
}

function measuresOf(sorted: FixedData): Record<Measure, number | undefined> {
  const { length, values } = sorted;
  const all = { count: 1, ids: new Uint8Array(length), firstRows: new Int32Array(1) };
  const sum = sumValues(sorted, new Int32Array(0), all);
  const quantile = (fraction: number): number => {
    const position = (length - 1) * fraction, below = Math.floor(position);
    const [a, b] = [values[below], values[Math.ceil(position)]].map(Number);
    return interpolate(a, b, position - below);
  };
  return {
    mean: sum.rounded(0) / length + 0,
    sd: length < 2 ? undefined : spreadOf("sd", length, [sum, sumProducts(sorted, sorted, all)], 0),
    min: quantile(0),
    q25: quantile(0.25),
    median: quantile(0.5),
    q75: quantile(0.75),
    max: quantile(1),
  };
}
