import type { ShaderType, UserExpr } from "../../plan/expr.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { isSigned, widthOf } from "../storage/layout.ts";
import type { Vector } from "../storage/vector.ts";
import { type Leaf, type Stored, vectorsOf } from "../storage/stored.ts";
import { fitsType } from "./cast.ts";
import { extended } from "./load.ts";
import type { Result } from "./operator.ts";
import { allOf, bitsOf, named, type Value, widened, wordsOf } from "./value.ts";

function wgslType(type: ShaderType): string {
  if (type === "bool" || type === "f32" || type === "f64") return type;
  return `${isSigned(type) ? "i" : "u"}${widthOf(type) === 8 ? 64 : 32}`;
}

function fromWords(type: ShaderType, words: readonly string[]): string {
  const bits = bitsOf({ words });
  if (type === "bool") return `(${bits} != 0u)`;
  return `bitcast<${wgslType(type)}>(${words.length === 1 ? bits : `native_u64(${bits})`})`;
}

function toBits(type: ShaderType, value: string): string {
  if (type === "bool") return `u32(${value})`;
  return widthOf(type) === 8 ? `native_words(bitcast<u64>(${value}))` : `bitcast<u32>(${value})`;
}

function checkTypes({ job: { capabilities } }: RowPass, { fn }: UserExpr): void {
  for (const type of [fn.returns, ...fn.params.map((param) => param.type)]) {
    if (widthOf(type) < 8 || (type === "f64" ? capabilities.f64 : capabilities.int64)) continue;
    throw new TypeError(
      `Cannot run a WGSL function on ${type}: this GPU profile has no ${wgslType(type)} in WGSL. ` +
        `Use a 32-bit type, or built-in expressions, which need none`,
    );
  }
}

/** Gives row `i` of a vector. */
type VectorLoad = (vector: Vector) => string;

/** Row `i` of a vector, from whichever chunk holds it. */
function anyRow(pass: RowPass, vector: Vector): string {
  if (vector.chunks.length === 1) return pass.readAt(vector, "i");
  const rows = `${vector.chunkRows}u`;
  return vector.chunks
    .map((chunk) => pass.readAt(vector, `i % ${rows}`, chunk))
    .reduce((earlier, read, n) => `select(${earlier}, ${read}, i / ${rows} == ${n}u)`);
}

/** Where `columns` would use up the pass's bindings, they are first copied into one buffer. */
function readerOf(pass: RowPass, columns: readonly Stored[]): VectorLoad {
  const { job } = pass, { bindings, bindingBytes } = job.capabilities;
  const vectors = [...new Set(columns.flatMap(vectorsOf))];
  const chunks = vectors.flatMap((vector) => vector.chunks);
  const bytes = chunks.reduce((sum, chunk) => sum + chunk.bytes, 0);
  if (chunks.length <= bindings / 2 || bytes > bindingBytes) {
    return (vector) => anyRow(pass, vector);
  }

  const packed = job.allocate(bytes), firstRows = new Map<Vector, string>();
  let offset = 0;
  for (const vector of vectors) {
    firstRows.set(vector, pass.param(offset / vector.width));
    for (const chunk of vector.chunks) {
      job.runtime.recorder.copy(chunk, packed.block.buffer, offset);
      offset += chunk.bytes;
    }
  }
  return (vector) => pass.readAt(vector, `${firstRows.get(vector)} + i`, packed);
}

/** A column's row `i`, read from storage. */
function storedRow(pass: RowPass, column: Stored, read: VectorLoad): Value {
  const inside = `(i < ${pass.param(column.length)})`;
  return {
    present: allOf(inside, column.selectors ? `(${read(column.selectors)} != 0u)` : "true"),
    words: extended(column, read(column.payload[0])),
  };
}

/** The current row whatever `i` is, from a copy of what the pass has loaded already. */
function copiedRow(pass: RowPass, { present, words }: Value): Value {
  const name = pass.name("copy");
  pass.declarations.push(`var<private> ${name}: vec3u;`);
  pass.do(`${name} = vec3u(${words[0]}, ${words[1] ?? "0u"}, u32(${present}));`);
  return { present: `(${name}.z != 0u)`, words: [`${name}.x`, `${name}.y`].slice(0, words.length) };
}

/** Once llvmpipe has run 65,535 turns of a thread's loops, it silently ends each after one more. */
function checkLoopsStillRun(pass: RowPass): void {
  const turns = pass.name("turns");
  const error = (): Error =>
    new RangeError(
      "Cannot run a WGSL function: its loops are too long for this software adapter, which cut " +
        "them short. Use a real GPU, or fewer turns",
    );
  pass.do(`var ${turns} = 0u; while (${turns} < ${pass.param(3)}) { ${turns}++; }`);
  pass.raise(pass.faultIf(`${turns} != 3u`, error));
}

/**
 * WGSL has no closures, so each call of a function gets its own `readers` under names of their own.
 * An index is converted, so that it may be signed: a negative one is then past the last row.
 */
function withReaders(body: string, readers: ReadonlyMap<string, string>): string {
  const closers: string[] = [];
  return body.replace(/\/\/.*|\/\*[^]*?\*\/|(?:\b(\w+)\s*)?\(|\)/g, (token, called) => {
    if (token[0] === "/") return token;
    if (token === ")") return closers.pop() ?? token;
    const reader = readers.get(called);
    closers.push(reader ? "))" : ")");
    return reader ? `${reader}(u32(` : token;
  });
}

/**
 * Calls a user's function. `args` lacks the values of whole columns unless it is copyable; they must
 * then be leaves.
 */
export function callUser(
  pass: RowPass,
  expr: UserExpr,
  args: readonly (Value | undefined)[],
): Result & { present: string } {
  checkTypes(pass, expr);
  const { fn, type } = expr, name = pass.name("user_function");
  const params: string[] = [], passed: string[] = [], needed: string[] = [];
  const columns = new Map<string, string>();
  const storedAt = (i: number): Stored => (expr.args[i] as Leaf).stored;
  const reader = readerOf(pass, args.flatMap((value, i) => value ? [] : storedAt(i)));
  fn.params.forEach((param, i) => {
    const value = args[i], declared = wgslType(param.type);
    if (!param.whole) {
      params.push(`${param.name}: ${declared}`);
      passed.push(fromWords(param.type, value!.words));
      needed.push(value!.present);
      return;
    }
    const row = value ? copiedRow(pass, value) : storedRow(pass, storedAt(i), reader);
    const read = `${name}_column${i}`;
    columns.set(param.name, read).set(`${param.name}_present`, `${read}_present`);
    pass.declarations.push(
      `fn ${read}_present(i: u32) -> bool { return ${row.present}; }`,
      `fn ${read}(i: u32) -> ${declared} { return select(${declared}(), ` +
        `${fromWords(param.type, row.words)}, ${read}_present(i)); }`,
    );
  });
  if (columns.size > 0) {
    params.push("row: u32", "rowCount: u32");
    passed.push("row", pass.param(pass.rows));
  }
  const body = withReaders(fn.body, columns);
  pass.declarations.push(`fn ${name}(${params.join(", ")}) -> ${wgslType(type)} {\n${body}\n}`);

  const present = named(pass, allOf(...needed)), result = pass.name("result");
  pass.do(`var ${result}: ${wgslType(type)};`);
  pass.do(`if (${present}) { ${result} = ${name}(${passed.join(", ")}); }`);
  if (pass.job.capabilities.software) checkLoopsStillRun(pass);
  const words = wordsOf(pass, type, toBits(type, result));
  if (type === "bool" || type !== "int" && widthOf(type) >= 4) return { present, words };
  return {
    present,
    words,
    ok: fitsType(pass, bitsOf({ words: widened(type, { words }) }), false, type),
  };
}
