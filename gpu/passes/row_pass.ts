import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { allocateVector, type Vector, whole, type Width } from "../storage/vector.ts";
import type { ReducingShader } from "../wgsl/reducing_shader.ts";
import { type Access, HEADER_WORDS, paramName, unpack } from "../wgsl/row_shader.ts";

export interface Output {
  readonly vector: Vector;
  readonly width: Width;
  readonly value: string;
  readonly update: boolean;
}

const SKIP = " { return; }";

/** The logarithm of the rows in a word. */
export function packingOf(width: Width): number {
  return 2 - Math.log2(width);
}

/**
 * A pass over rows while it is being described; `runPass` runs it. Methods take and give WGSL
 * expressions. Every number that depends on data or on a literal is a parameter, so that the text,
 * and with it the pipeline, is reused.
 */
export class RowPass {
  readonly params: number[] = new Array(HEADER_WORDS).fill(0);
  /** The query's constants among the parameters, each with the index of its first word. */
  readonly constants: [constant: object, at: number][] = [];
  readonly arrays: { region: Region; element: string; access: Access }[] = [];
  readonly inputs = new Map<Vector, string>();
  readonly outputs: Output[] = [];
  readonly declarations: string[] = [];
  body: string[] = [];
  readonly epilogue: string[] = [];
  /** Host-made lookup tables, each with the parameter that holds its first word. */
  readonly tables = new Map<Uint32Array, string>();
  tableWords = 0;
  /** What each word of an output holds for a row that is skipped. */
  skipped = "0u";
  /** Set in a pass that {@link reduces}. */
  test?: ReducingShader["test"];
  /** The bindings that it needs beyond the usual, which gathers must leave free. */
  reservedBindings = 0;
  /** How much of the pass comes before its last {@link skipIf} ends. */
  #tested = { lines: 0, inputs: 0 };
  #names = 0;
  #status?: string;

  constructor(readonly job: Job, readonly label: string, readonly rows: number) {}

  /** A `u32`. A negative number is taken as two's complement. */
  param(value: number): string {
    return paramName(this.params.push(value >>> 0) - 1);
  }

  /** The two words of a 64-bit integer. */
  wideParam(value: bigint): [low: string, high: string] {
    return [value, value >> 32n].map((word) => {
      return this.param(Number(word & 0xffffffffn));
    }) as [string, string];
  }

  name(prefix: string): string {
    return `${prefix}${this.#names++}`;
  }

  let(expression: string): string {
    const name = this.name("t");
    this.body.push(`let ${name} = ${expression};`);
    return name;
  }

  do(statement: string): void {
    this.body.push(statement);
  }

  /** Ends the row's work if `test` holds. */
  skipIf(test: string): void {
    this.body.push(`if (${test})${SKIP}`);
    this.#tested = { lines: this.body.length, inputs: this.inputs.size };
  }

  /**
   * Makes this a pass with no outputs, whose workgroups end by merging their results, so that few
   * should do much each. The body so far, which must be safe to repeat, picks the rows.
   */
  reduces(): void {
    this.test = { ...this.#tested, lines: this.body.slice(0, this.#tested.lines) };
    this.body = this.body.filter((line) => !line.endsWith(SKIP));
  }

  /** This row of `vector`: a `u32`, or for 8 bytes a `vec2u`. */
  read(vector: Vector): string {
    if (!this.inputs.has(vector)) this.inputs.set(vector, `in${this.inputs.size}`);
    return this.inputs.get(vector)!;
  }

  /** Stores `value` in this row of `vector`. With `update`, a skipped row keeps what it had. */
  write(vector: Vector, value: string, update = false): void {
    this.outputs.push({ vector, width: vector.width, value, update });
  }

  /** Stores `value` in this row of a new vector. */
  emit(value: string, width: Width = 4): Vector {
    const vector = allocateVector(this.job, this.rows, width);
    this.write(vector, value);
    return vector;
  }

  /** Binds `region` for access at any index, and gives the array's name. */
  array(region: Region, access: Access = "read", element = "u32"): string {
    const known = this.arrays.findIndex((array) =>
      array.region === region && array.element === element
    );
    return `array${known >= 0 ? known : this.arrays.push({ region, element, access }) - 1}`;
  }

  /** Row `index` of `vector`, typed as by {@link read}. */
  readAt(vector: Vector, index: string, region: Region = whole(vector)): string {
    const { width } = vector;
    const array = this.array(region, "read", width === 8 ? "vec2u" : "u32");
    if (width >= 4) return `${array}[${index}]`;
    return unpack((word) => `${array}[${word}]`, `(${index})`, this.param(packingOf(width)));
  }

  /** Word `index` of a table. The index is clamped, as a missing row may hold any code. */
  lookUp(table: Uint32Array, index: string): string {
    if (!this.tables.has(table)) {
      this.tables.set(table, this.param(this.tableWords));
      this.tableWords += table.length;
    }
    const last = this.param(Math.max(table.length - 1, 0));
    return `tables(${this.tables.get(table)} + min(${index}, ${last}))`;
  }

  /** A fault that stands for `error` on a row where `test` holds, and is 0 on the others. */
  faultIf(test: string, error: () => Error): string {
    return this.let(`select(0u, ${this.param(this.job.fault(error))}, ${test})`);
  }

  /** Makes the job fail with `fault`, one of its numbers, unless that is 0. */
  raise(fault: string): void {
    if (this.#status === undefined) {
      this.#status = this.array(this.job.status, "atomic");
      this.declarations.push("var<private> worst_fault: u32;");
      this.epilogue.push(`if (worst_fault != 0u) { atomicMax(&${this.#status}[0], worst_fault); }`);
    }
    this.body.push(`if (${fault} != 0u) { worst_fault = max(worst_fault, ~${fault}); }`);
  }
}
