import {
  type Column,
  fastest,
  figure,
  mebibytes,
  ms,
  ofBaseline,
  ofTenfold,
  over,
  percent,
  ratio,
  time,
} from "./columns.ts";

export interface Layout {
  readonly note: string;
  readonly columns: readonly Column[];
  /** Whether each table ends with the geometric mean of its ratios. */
  readonly mean?: boolean;
}

/** What the table of each suite shows. `bandwidth` is the device's peak, in GB/s. */
export function layoutsOf(bandwidth = NaN): Record<string, Layout> {
  const native = ms("native"), input = figure("native", "inputBytes");
  const lacuna = time("Lacuna", native), duckdb = time("DuckDB", ms("duckdb"));
  const polars = time("Polars", ms("polars")), arquero = time("Arquero", ms("arquero"));
  const beatsDuckdb = ratio("DuckDB ÷ Lacuna", ms("duckdb"), native);
  const peers = [
    lacuna,
    duckdb,
    polars,
    ratio("Faster peer ÷ Lacuna", fastest("duckdb", "polars"), native),
  ];
  const paired = [lacuna, ratio("÷ its baseline", native, ofBaseline(native)), duckdb, beatsDuckdb];
  const speed = over(over(input, native), () => 1e6);
  const extra = figure("native", "extraBytes"), peak = figure("auto", "peakBytes");
  const cold = (["startMs", "uploadMs", "firstMs"] as const).map((name) => figure("native", name));
  const resident = "Input resident on every side, warm, from building the query to its result.";

  return {
    core: {
      note: `${resident} GB/s is the device memory of the columns read, over the whole time.`,
      columns: [
        ...peers,
        time("Portable", ms("portable")),
        ratio("Portable ÷ native", ms("portable"), native),
        time("Standard readback", ms("standard")),
        time("GB/s", speed),
        percent("Of peak bandwidth", over(speed, () => bandwidth)),
      ],
    },
    groupby: { note: `${resident} Groups come in any order.`, columns: peers, mean: true },
    join: { note: `${resident} About 90% of keys match.`, columns: peers, mean: true },
    sort: { note: `${resident} Only Lacuna's sort is stable.`, columns: peers },
    unions: { note: `${resident} A row's baseline is the row above it.`, columns: paired },
    skew: { note: `${resident} The baseline is the uniform case.`, columns: paired },
    scaling: {
      note:
        "Extra memory is the query's peak on the device, its result included, at the larger size.",
      columns: [
        lacuna,
        time("On ten times the rows", ofTenfold(native)),
        ratio("Growth", ofTenfold(native), native),
        mebibytes("Extra memory", ofTenfold(extra)),
        percent("Of its input", ofTenfold(over(extra, input))),
      ],
    },
    cold: {
      note:
        "A fresh process, with the columns in host memory. The first query compiles its shaders.",
      columns: [
        ...["Start-up", "Upload", "First query"].map((heading, i) => time(heading, cold[i])),
        time("In all", (...at) => cold.reduce((total, part) => total + part(...at)!, 0)),
        time("Warm", native),
        time("CPU engine, first query", figure("cpu", "firstMs")),
        time("DuckDB, first query", figure("duckdb", "firstMs")),
      ],
    },
    auto: {
      note: "One query in a fresh process, from host columns to a host result.",
      columns: [
        ...(["auto", "cpu", "gpu"] as const).map((engine) => time(`"${engine}"`, ms(engine))),
        ratio("Auto ÷ the better", ms("auto"), fastest("cpu", "gpu")),
      ],
    },
    cpu: {
      note: resident,
      columns: [
        time("CPU engine", ms("cpu")),
        arquero,
        ratio("Arquero ÷ Lacuna", ms("arquero"), ms("cpu")),
        duckdb,
      ],
    },
    load: {
      note: "The whole life of a process.",
      columns: [
        time("Lacuna", ms("auto")),
        ratio("÷ an empty script", ms("auto"), ofBaseline(ms("auto"))),
        duckdb,
      ],
    },
    csv: {
      note: "The whole life of a process. Peak is resident memory; added is over the first row.",
      columns: [
        time("Lacuna", ms("auto")),
        duckdb,
        polars,
        arquero,
        ratio("Lacuna ÷ DuckDB", ms("auto"), ms("duckdb")),
        ratio("Arquero ÷ Lacuna", ms("arquero"), ms("auto")),
        mebibytes("Files", over(figure("auto", "fileBytes"), () => 1)),
        mebibytes("Peak", peak),
        mebibytes("Added", (...at) => peak(...at)! - ofBaseline(peak)(...at)!),
      ],
    },
    billion: {
      note: "Streamed is from host memory, under a memoryLimit of 2 GiB for a billion rows.",
      columns: [
        time("Resident", native),
        time("Upload", figure("native", "uploadMs")),
        time("Streamed", ms("streamed")),
        mebibytes("Streamed peak", figure("streamed", "extraBytes")),
        duckdb,
      ],
    },
  };
}
