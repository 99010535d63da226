import { AssertionError } from "node:assert";
import type { DuckDBConnection } from "@duckdb/node-api";
import { formatType } from "../../../columns/types.ts";
import * as lacuna from "../../../mod.ts";
import { type ExpectedColumn, firstDifference, show, within } from "../compare.ts";
import { Random } from "../random.ts";
import * as computing from "./computing_verbs.ts";
import { loadTable, openDatabase, readTable } from "./database.ts";
import type { Form } from "./forms.ts";
import { randomFrames, type Sample } from "./frames.ts";
import * as moving from "./moving_verbs.ts";
import type { Context, Stage, Verb } from "./stage.ts";

const VERBS = { ...computing, ...moving } satisfies Record<string, Verb>;
export type VerbName = keyof typeof VERBS;
export const VERB_NAMES = Object.keys(VERBS) as VerbName[];
const COMMON: VerbName[] = ["filter", "derive", "aggregate", "groupedDerive", "join"];

/** Empty, within a word of selectors, and on both sides of the sizes of workgroups and tiles. */
const SIZES = [0, 1, 3, 17, 33, 64, 100, 100, 255, 257, 600, 1025, 2100, 4099];

export interface QueryOptions {
  /** Rows of the first frame. */
  readonly rows?: number;
  /** The verbs to use, in order. */
  readonly verbs?: readonly VerbName[];
  /** Leaves out every operator and verb whose source matches. */
  readonly without?: RegExp;
  /** For an engine that rounds float sums: they are compared loosely, and nothing depends on them. */
  readonly roundedSums?: boolean;
}

type AnyFrame = lacuna.DataFrame | lacuna.GpuFrame | lacuna.Query;

export interface RandomQuery {
  /** The seed, the frames and the source of the first `steps` steps. */
  describe(steps?: number): string;
  readonly frames: Readonly<Record<"x" | "y", lacuna.DataFrame>>;
  readonly steps: number;
  /** The first `steps` steps, on `frames` or on copies of them that are somewhere else. */
  build(frames: Readonly<Record<"x" | "y", AnyFrame>>, steps?: number): lacuna.Query;
  /** DuckDB's answer, which lasts until the next query is made. */
  expected(steps?: number): Promise<ExpectedColumn[]>;
}

let database: Promise<DuckDBConnection> | undefined;

/** Random frames and a query of them that cannot throw, written for Lacuna and run in DuckDB. */
export async function randomQuery(seed: number, options: QueryOptions = {}): Promise<RandomQuery> {
  const db = await (database ??= openDatabase()), random = new Random(seed);
  const samples = randomFrames(random, options.rows ?? random.pick(SIZES));
  const [first, other] = Object.entries(samples).map(([table, fields]): Stage => (
    { table, js: table, fields, rows: fields[0].values.length }
  ));
  for (const name of ["x", "y"] as const) await loadTable(db, name, samples[name]);

  const stages = [first], length = options.verbs?.length ?? random.between(1, 5);
  let names = 0;
  for (let tries = 0; stages.length <= length; tries++) {
    const stage = stages.at(-1)!, table = `t${stages.length}`, last = stages.length === length;
    const permit = (form: Form): Form | undefined => {
      const rounded = options.roundedSums && form.kind === "float" && /sum|mean/i.test(form.js);
      if (rounded) form = { ...form, approximate: true };
      return options.without?.test(form.js) || form.approximate && !last ? undefined : form;
    };
    const context: Context = { random, other, permit, fresh: () => `v${names++}` };
    const asked = tries < 50 ? options.verbs?.[stages.length - 1] : undefined;
    const step = VERBS[asked ?? random.pick([...VERB_NAMES, ...COMMON])](stage, context);
    if (step === undefined || options.without?.test(step.js)) continue;
    const rows = await createTable(db, table, step.sql);
    // Most steps that leave next to nothing are drawn again, as what follows would test little.
    const shrinks = rows === 0 && stage.rows > 0 || !last && rows < stage.rows / 50;
    if (rows > Math.max(30_000, 3 * first.rows) || shrinks && random.chance(0.9)) continue;
    stages.push({ ...step, table, rows });
  }

  const source = (steps: number): string =>
    ["let q = x;", ...stages.slice(1, steps + 1).map(({ js }) => `q = q${js};`)].join("\n");
  return {
    frames: { x: frameOf(samples.x), y: frameOf(samples.y) },
    steps: length,
    describe: (steps = length) =>
      [`seed ${seed}`, about("x", samples.x), about("y", samples.y), source(steps)].join("\n"),
    build(frames, steps = length) {
      const scope = { ...lacuna, ...frames };
      return new Function(...Object.keys(scope), `${source(steps)} return q;`)(
        ...Object.values(scope),
      );
    },
    async expected(steps = length) {
      const { table, fields } = stages[steps];
      return (await readTable(db, table, fields)).map((column, i) =>
        fields[i].approximate ? { ...column, near: nearIn(column) } : column
      );
    },
  };
}

/** Throws unless `run` gives DuckDB's answer. The error shows the shortest start that fails. */
export async function checkQuery(
  query: RandomQuery,
  run: (query: lacuna.Query) => Promise<lacuna.DataFrame>,
  frames: Readonly<Record<"x" | "y", AnyFrame>> = query.frames,
): Promise<void> {
  const faultAt = async (steps: number): Promise<string | undefined> => {
    const expected = await query.expected(steps);
    try {
      return firstDifference(await run(query.build(frames, steps)), expected);
    } catch (error) {
      return (error as Error).stack;
    }
  };
  const whole = await faultAt(query.steps);
  for (let steps = 1; whole !== undefined; steps++) {
    const fault = steps === query.steps ? whole : await faultAt(steps);
    if (fault !== undefined) {
      throw new AssertionError({ message: `${query.describe(steps)}\n${fault}` });
    }
  }
}

async function createTable(db: DuckDBConnection, table: string, sql: string): Promise<number> {
  const made = await db.runAndReadAll(`create or replace table ${table} as ${sql}`).catch(
    (cause) => {
      throw new Error(`Cannot run in DuckDB: ${sql}\n${cause.message}`);
    },
  );
  return Number(made.getRows()[0][0]);
}

/** Loose, as DuckDB's moments lose digits to offsets; other tests hold them to their last digits. */
function nearIn({ values }: ExpectedColumn): ExpectedColumn["near"] {
  const sizes = values.map((value) => Number.isFinite(value) ? Math.abs(value as number) : 0);
  return within(1e-5, 1e-12 * sizes.reduce((a, b) => Math.max(a, b), 1));
}

function frameOf(samples: readonly Sample[]): lacuna.DataFrame {
  const columns = samples.map((
    { name, values, type },
  ) => [name, lacuna.column(values as never[], type)]);
  return lacuna.fromColumns(Object.fromEntries(columns));
}

function about(name: string, samples: readonly Sample[]): string {
  const columns = samples.map(({ name, type, values }) =>
    `  ${name} ${formatType(type)}, ${new Set(values).size} distinct: ${show(values.slice(0, 4))}`
  );
  return [`${name}, ${samples[0].values.length} rows:`, ...columns].join("\n");
}
