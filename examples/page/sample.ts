const ZONES = [
  "Airport",
  "Centre",
  "Centre",
  "Centre",
  "Harbour",
  "Harbour",
  "Old town",
  "Suburbs",
];

/** Made-up taxi trips, the same each time. */
export function sampleFile(): File {
  let seed = 1;
  const random = (): number => (seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647;
  const lines = Array.from({ length: 200_000 }, () => {
    const zone = ZONES[Math.floor(random() * ZONES.length)], card = random() < 0.7;
    const day = new Date(Date.UTC(2024, 0, 1 + 366 * random() ** 0.8)).toISOString().slice(0, 10);
    const km = (zone === "Airport" ? 14 : 0.5) + 16 * random() * random();
    const fare = 3 + km * (1.6 + 0.5 * random());
    const tip = card ? (fare * 0.25 * random()).toFixed(2) : "NA";
    return `${zone},${day},${km.toFixed(1)},${fare.toFixed(2)},${tip},${card ? "card" : "cash"}\n`;
  });
  return new File(["zone,day,km,fare,tip,payment\n", lines.join("")], "made-up-trips.csv");
}
