// Queries that browsers and Deno must answer alike.

import * as lacuna from "@lacuna/lacuna";

const { count, readCsv, readParquet, scanCsv, scanParquet, writeParquet } = lacuna;

function summary(trips, engine) {
  return trips
    .filter((c) => c.fare.gt(1).and(c.note.matches(/^n[0-7]/)))
    .derive((c) => ({ zone: c.zone.upper(), month: c.day.month() }))
    .groupBy("zone", "month")
    .aggregate((c) => ({ n: count(), mean: c.fare.mean(), sd: c.fare.sd(), last: c.note.max() }))
    .collect({ engine });
}

/** The same summary from each kind of source. `base` is the URL of the folder of trips.csv. */
export async function answers(base, engine) {
  const url = (name) => new URL(name, base);
  const file = async (name) => new File([await (await fetch(url(name))).blob()], name);
  const trips = await readCsv(await file("trips.csv")), pieces = [];
  const target = new WritableStream({ write: (piece) => void pieces.push(piece) });
  await writeParquet(trips, target, { compression: "zstd" });
  const frames = [
    trips,
    await readCsv(url("trips.csv.gz")),
    await scanCsv(await file("trips.csv.gz")),
    await scanCsv(url("trips.csv")),
    await readParquet(new Blob(pieces)),
    await scanParquet(await file("trips.parquet")),
    await scanParquet(url("trips.parquet")),
  ];
  const all = [];
  for (const frame of frames) {
    // A software adapter is slow, so `engine` gets one frame and one scan.
    const chosen = frame === trips || frame === frames.at(-1) ? engine : "cpu";
    all.push((await summary(frame, chosen)).toRows());
  }
  return all;
}

/** A file and a query that are large enough for workers. */
export async function largeAnswer(url) {
  const text = await (await fetch(url)).text(), rows = text.slice(text.indexOf("\n") + 1);
  const trips = await readCsv(new Blob([text, ...Array(99).fill(rows)]));
  return (await summary(trips, "cpu")).toRows();
}
