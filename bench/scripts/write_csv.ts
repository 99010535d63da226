// Writes table `x` of the given specifications to a file, with missing values as R writes them.

import { generateDatabase } from "../data/database.ts";

const [tables, file] = Deno.args;
await (await generateDatabase(JSON.parse(tables))).run("copy x to $1 (nullstr 'NA')", [file]);
