// Thermometers report at irregular times, and are recalibrated now and then. This corrects each
// reading by its thermometer's latest calibration, and reports by the day in New York.
//
//   deno run --allow-read examples/readings.ts [readings.csv calibrations.csv]
//
// The sample is made up. It spans the night on which the clocks went forward.

import { count, readCsv } from "lacuna";

const SAMPLES = [
  `sensor,at,celsius
  roof,2024-03-10T04:58:12Z,6.1
  cellar,2024-03-09T17:20:45Z,11.4
  roof,2024-03-09T14:03:09Z,7.9
  roof,2024-03-10T05:01:30Z,5.8
  cellar,2024-03-11T03:59:02Z,11.9
  roof,2024-03-10T19:41:57Z,10.6
  cellar,2024-03-11T04:17:26Z,12.2
  roof,2024-03-11T12:30:04Z,3.3`,
  `sensor,at,error
  roof,2024-03-10T16:00:00Z,0.6
  cellar,2024-02-10T09:30:00Z,-0.2
  roof,2024-03-01T10:15:00Z,0.1`,
];
const [readings, calibrations] = await Promise.all(
  SAMPLES.map((sample, i) => readCsv(Deno.args[i] ?? new TextEncoder().encode(sample))),
);

const days = await readings
  // A calibration is trusted for 30 days. After that, a reading has no error to correct it by.
  .joinAsOf(calibrations, { on: "at", by: "sensor", tolerance: [30, "day"] })
  .derive((c) => ({ corrected: c.celsius.sub(c.error) }))
  .groupBy("sensor", (c) => ({ day: c.at.cast("date", { zone: "America/New_York" }) }))
  .aggregate((c) => ({
    readings: count(),
    calibrated: c.corrected.count(),
    low: c.corrected.min(),
    high: c.corrected.max(),
  }))
  .collect();

console.log(days);
