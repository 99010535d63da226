// Assembles functions in WebAssembly's folded text format. It knows the instructions that the
// kernels use, and three shorthands: `$x` reads a local, a bare number is an `i32`, and an
// instruction with no prefix is that of `i32`.

type Node = string | Node[];

const TYPES: Record<string, number> = { i32: 0x7f, i64: 0x7e, f64: 0x7c, v128: 0x7b };
const VECTOR = 0xfd, EMPTY_BLOCK = 0x40, ELSE = 0x05, END = 0x0b;

// deno-fmt-ignore
const OPCODES: Record<string, number | number[]> = {
  block: 0x02, loop: 0x03, if: 0x04, br: 0x0c, br_if: 0x0d, return: 0x0f, select: 0x1b,
  "local.set": 0x21,
  load: 0x28, "i64.load": 0x29, load8_u: 0x2d, store: 0x36, "i64.store": 0x37, "f64.store": 0x39,
  "i64.const": 0x42,
  eqz: 0x45, eq: 0x46, ne: 0x47, lt_s: 0x48, lt_u: 0x49, gt_u: 0x4b, ge_u: 0x4f,
  "i64.eqz": 0x50, "i64.lt_s": 0x53, "i64.gt_s": 0x55, "i64.gt_u": 0x56,
  ctz: 0x68, add: 0x6a, sub: 0x6b, and: 0x71, or: 0x72, shl: 0x74,
  "i64.ctz": 0x7a, "i64.add": 0x7c, "i64.sub": 0x7d, "i64.mul": 0x7e, "i64.and": 0x83,
  "i64.or": 0x84, "i64.xor": 0x85, "i64.shl": 0x86, "i64.shr_u": 0x88,
  "f64.neg": 0x9a, "f64.div": 0xa3, wrap_i64: 0xa7, "i64.extend_i32_u": 0xad, "f64.convert_i64_s": 0xb9,
  "v128.load": [VECTOR, 0x00], "i8x16.splat": [VECTOR, 0x0f], "i8x16.eq": [VECTOR, 0x23],
  "v128.and": [VECTOR, 0x4e], "v128.or": [VECTOR, 0x50], "i8x16.bitmask": [VECTOR, 0x64],
};

/** A module that exports every function of `source`, and a `memory` of `pages`. */
export function assemble(source: string, pages: number): Uint8Array<ArrayBuffer> {
  const functions = parse(source) as Node[][], names = functions.map(([, name]) => name as string);
  const parts = functions.map(compile);
  const exported = (name: string, kind: number, index: number): number[] => [
    ...sized(Array.from(name, (character) => character.charCodeAt(0))),
    kind,
    index,
  ];
  const section = (id: number, items: number[][]): number[] => [
    id,
    ...sized([items.length, ...items.flat()]),
  ];
  return Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, parts.map(({ signature }) => signature)),
    ...section(3, parts.map((_, i) => [i])),
    ...section(5, [[0, ...leb128(BigInt(pages))]]),
    ...section(7, [exported("memory", 2, 0), ...names.map((it, i) => exported(it.slice(1), 0, i))]),
    ...section(10, parts.map(({ body }) => sized(body))),
  ]);
}

function parse(source: string): Node[] {
  const open: Node[][] = [[]];
  for (const token of source.replace(/;;.*/g, "").match(/[()]|[^\s()]+/g)!) {
    if (token === "(") open.push([]);
    else if (token === ")") open[open.length - 2].push(open.pop()!);
    else open[open.length - 1].push(token);
  }
  return open[0];
}

/** `(func $name (param $a $b i32) (result i32) (local $c i64) …)`. Names may share one type. */
function compile([, , ...nodes]: Node[]): { signature: number[]; body: number[] } {
  const declared = { param: [] as number[], result: [] as number[], local: [] as number[] };
  const locals: string[] = [], labels: string[] = [], code: number[] = [];
  while (Object.hasOwn(declared, nodes[0][0] as string)) {
    const [kind, ...names] = nodes.shift() as string[], type = TYPES[names.pop()!];
    locals.push(...names);
    declared[kind as "param"].push(...kind === "result" ? [type] : names.map(() => type));
  }
  const emit = (node: Node): void => {
    if (typeof node === "string") {
      if (node[0] === "$") code.push(0x20, indexOf(locals, node));
      else code.push(0x41, ...leb128(BigInt(node)));
      return;
    }
    const name = node[0] as string, first = node[1] as string, opcode = OPCODES[name];
    if (opcode === undefined) throw new SyntaxError(`Cannot assemble: there is no ${name}`);
    if (name === "block" || name === "loop" || name === "if") {
      if (name === "if") emit(first);
      code.push(opcode as number, EMPTY_BLOCK);
      labels.unshift(name === "if" ? "" : first);
      for (const part of node.slice(2)) {
        if (part[0] === "else") code.push(ELSE);
        (name === "if" ? (part as Node[]).slice(1) : [part]).forEach(emit);
      }
      labels.shift();
      code.push(END);
      return;
    }
    let immediate: number[] | undefined;
    if (name === "br" || name === "br_if") immediate = [indexOf(labels, first)];
    else if (name === "local.set") immediate = [indexOf(locals, first)];
    else if (name === "i64.const") immediate = leb128(BigInt.asIntN(64, BigInt(first)));
    else if (typeof first === "string" && first.startsWith("offset=")) {
      immediate = [0, ...leb128(BigInt(first.slice("offset=".length)))];
    }
    node.slice(immediate ? 2 : 1).forEach(emit);
    code.push(...[opcode].flat(), ...immediate ?? []);
  };
  nodes.forEach(emit);
  const { param, result, local } = declared;
  return {
    signature: [0x60, ...sized(param), ...sized(result)],
    body: [local.length, ...local.flatMap((type) => [1, type]), ...code, END],
  };
}

function indexOf(names: readonly string[], name: string): number {
  if (names.includes(name)) return names.indexOf(name);
  throw new SyntaxError(`Cannot assemble: ${name} is not declared`);
}

function sized(bytes: number[]): number[] {
  return [...leb128(BigInt(bytes.length)), ...bytes];
}

/** The signed form, which for a value that is not negative is a valid unsigned one too. */
function leb128(value: bigint): number[] {
  const low = Number(value & 0x7fn), rest = value >> 7n;
  return rest === (low & 0x40 ? -1n : 0n) ? [low] : [low | 0x80, ...leb128(rest)];
}
