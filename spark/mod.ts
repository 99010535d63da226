import type { Table } from "../columns/column_data.ts";
import { scalarAt } from "../columns/scalars.ts";
import { valuesOf } from "../columns/to_values.ts";
import type { Engine } from "../plan/engine.ts";
import type { Plan, Schema } from "../plan/plan.ts";
import { decodeTable } from "./arrow/decode.ts";
import { parseAddress } from "./connect/address.ts";
import type { Message } from "./connect/protocol.ts";
import { type JobOptions, Session } from "./connect/session.ts";
import { Context } from "./lower/context.ts";
import { lower, obstacleIn } from "./lower/mod.ts";
import { readFiles, readTable } from "./lower/relations.ts";
import {
  type CsvColumn,
  type CsvFiles,
  type CsvLayout,
  firstLines,
} from "./sources/csv_records.ts";
import { type Survey, surveyCsv } from "./sources/csv_survey.ts";
import type { RemoteTable } from "./sources/remote_table.ts";
import { type Choice, typedTable } from "./sources/typed_table.ts";

/** Runs plans on a Spark Connect server. Their sources are host tables and its own. */
export class SparkEngine implements Engine {
  readonly kind = "spark";
  readonly #session: Session;

  private constructor(session: Session) {
    this.#session = session;
  }

  static async open(url: string, patience?: number): Promise<SparkEngine> {
    return new SparkEngine(await Session.open(parseAddress(url), patience));
  }

  get endpoint(): string {
    return this.#session.endpoint;
  }

  /** What Spark cannot compute among the node's own expressions, if anything. */
  obstacleIn(node: Plan): string | undefined {
    return obstacleIn(node);
  }

  async collect(plan: Plan, options?: JobOptions): Promise<Table> {
    const context = new Context(), relation = lower(plan, context);
    const count = async (query: Message): Promise<number> => {
      const { columns } = await this.#run(query, [{ name: "rows", type: "int" }], options);
      return scalarAt(columns.get("rows")!, 0) as number;
    };
    try {
      for (const { violations, error } of context.checks) {
        if (await count(violations) > 0) throw error;
      }
      if (plan.schema.length > 0) return await this.#run(relation, plan.schema, options);
      return { rowCount: await count(relation), columns: new Map() };
    } catch (error) {
      throw error instanceof Error && context.failureIn(error.message) || error;
    }
  }

  async explain(plan: Plan): Promise<string[]> {
    const text = await this.#session.explain(lower(plan, new Context()));
    return text.split("\n").filter((line) => line !== "" && !line.startsWith("=="));
  }

  parquet(label: string, paths: readonly string[], choice: Choice): Promise<RemoteTable> {
    // Without merging, a column that only some files have would come and go by chance.
    return this.#typed(label, readFiles("parquet", paths, { mergeSchema: "true" }), choice);
  }

  table(label: string, name: readonly string[], choice: Choice): Promise<RemoteTable> {
    return this.#typed(label, readTable(name), choice);
  }

  /** Up to `count` lines from the start of a file. */
  async firstLines(files: CsvFiles, count: number, options: JobOptions): Promise<string[]> {
    const schema: Schema = [{ name: "line", type: "string" }];
    const { columns } = await this.#run(firstLines(files, count), schema, options);
    return valuesOf(columns.get("line")!) as string[];
  }

  surveyCsv(
    layout: CsvLayout,
    columns: readonly CsvColumn[],
    options: JobOptions,
  ): Promise<Survey> {
    return surveyCsv(layout, columns, (query, schema) => this.#run(query, schema, options));
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  async #run(query: Message, schema: Schema, options?: JobOptions): Promise<Table> {
    return decodeTable(await this.#session.execute(query, options), schema);
  }

  async #typed(label: string, relation: Message, choice: Choice): Promise<RemoteTable> {
    return typedTable(label, relation, await this.#session.schemaOf(relation), choice);
  }
}
