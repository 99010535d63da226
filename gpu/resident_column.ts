import type { ColumnData } from "../columns/column_data.ts";
import { type DataType, isScalar, type NumberType } from "../columns/types.ts";
import type { DeviceColumn, DeviceEngine } from "../plan/engine.ts";
import { isWithin } from "../plan/semantics/intervals.ts";
import { loadValue } from "./expressions/load.ts";
import { storeValue } from "./expressions/store.ts";
import { RowPass } from "./passes/row_pass.ts";
import { runPass } from "./passes/run_pass.ts";
import { aligned, copyColumn } from "./primitives/gather.ts";
import { Job, runJob } from "./runtime/job.ts";
import type { Block } from "./runtime/memory.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { isSigned, widthOf } from "./storage/layout.ts";
import { boundsOfType, type IntegerBounds } from "./storage/statistics.ts";
import { blocksOf, sliceStored, type Stored, storedOf } from "./storage/stored.ts";
import { downloadColumns } from "./transfer/download.ts";

const SAFE = boundsOfType("int") as IntegerBounds;

/** One reference to a column that stays on the device. */
export class ResidentColumn implements DeviceColumn {
  readonly type: DataType;
  readonly length: number;
  readonly #runtime: Runtime;
  readonly #blocks: readonly Block[];
  #stored?: Stored;

  constructor(
    readonly engine: DeviceEngine,
    runtime: Runtime,
    stored: Stored,
    readonly missingOnly: boolean,
  ) {
    this.type = stored.type;
    this.length = stored.length;
    this.#runtime = runtime;
    this.#stored = stored;
    this.#blocks = blocksOf([stored]);
    for (const block of this.#blocks) block.retain();
  }

  get stored(): Stored {
    if (this.#stored) return this.#stored;
    throw new TypeError("Cannot use the GPU column: it has been disposed");
  }

  get encoding(): string | undefined {
    const { type, payload, dictionary } = this.stored;
    if (!isScalar(type) || type !== "string" && payload[0].width === widthOf(type)) {
      return undefined;
    }
    const bytes = payload[0].width === 1 ? "1 byte" : `${payload[0].width} bytes`;
    return type === "string" ? `codes of ${bytes} into ${dictionary.count} entries` : bytes;
  }

  slice(from: number, to: number): ResidentColumn {
    return this.#view(sliceStored(this.stored, from, to), this.missingOnly);
  }

  reshape(size: number): ResidentColumn {
    const { stored } = this, parts = { children: [stored], dictionary: stored.dictionary };
    return this.#view(storedOf({ list: stored.type, size }, stored.length / size, parts));
  }

  flatten(): ResidentColumn {
    if (this.stored.elements) {
      throw new TypeError(
        "Cannot flatten lists of any length on the GPU: their elements are no view. Use explode",
      );
    }
    return this.#view(this.stored.children[0]);
  }

  reinterpret(type: NumberType): ResidentColumn {
    const known = this.stored.statistics.get("");
    if (type === "int" && !(known && "min" in known && isWithin(known, SAFE))) {
      throw new TypeError(
        `Cannot reinterpret ${this.type} as int on the GPU: its values are not known to be safe ` +
          `integers, and a view cannot check. Reinterpret it as i64, and cast that in a query`,
      );
    }
    const retyped = (stored: Stored): Stored => {
      return { ...stored, type, signed: isSigned(type), statistics: new Map() };
    };
    if (this.stored.payload[0].width === widthOf(type)) return this.#view(retyped(this.stored));
    return this.#compute((job) => {
      const pass = new RowPass(job, "widen integers", this.length);
      const wide = storeValue(pass, this.type, loadValue(pass, aligned(job, this.stored)));
      runPass(pass);
      return retyped(wide);
    });
  }

  copy(): ResidentColumn {
    return this.#compute((job) => copyColumn(job, this.stored), this.missingOnly);
  }

  async download(): Promise<ColumnData> {
    const { stored } = this;
    return await runJob(this.#runtime, { inputs: this.#blocks }, async (job) => {
      return (await downloadColumns(job, [aligned(job, stored)]))[0];
    });
  }

  dispose(): void {
    if (this.#stored === undefined) return;
    this.#stored = undefined;
    for (const block of this.#blocks) block.release();
  }

  #view(stored: Stored, missingOnly = false): ResidentColumn {
    return new ResidentColumn(this.engine, this.#runtime, stored, missingOnly);
  }

  /** Submits passes without waiting. If they fail, the first use of their result throws. */
  #compute(work: (job: Job) => Stored, missingOnly = false): ResidentColumn {
    const job = new Job(this.#runtime);
    let result: ResidentColumn | undefined;
    try {
      return result = this.#view(work(job), missingOnly);
    } finally {
      const written = result ? result.#blocks : [], read = this.#blocks;
      const outcome = job.end().then((error) =>
        error ?? read.find(({ failure }) => failure)?.failure
      );
      this.#runtime.inTurn(async () => {
        const error = await outcome;
        for (const block of written) block.failure ??= error;
      });
    }
  }
}
