/**
 * Renders a pass over rows. A thread takes four rows at a time: it loads them from each vector at
 * once, runs the body for each, and stores whole words, so no two threads share a word of bytes.
 */

type Width = 1 | 2 | 4 | 8;

export type Access = "read" | "write" | "atomic";

export interface RowShader {
  readonly threads: number;
  /** Repeats the body four times instead of looping: faster to run, slower to compile. */
  readonly unrolled: boolean;
  /** The number of words in `params`, the {@link HEADER_WORDS} included. */
  readonly params: number;
  /** Bound first, as `array0`, `array1`… for access at any index. */
  readonly arrays: readonly { readonly element: string; readonly access: Access }[];
  /**
   * The body sees these as `in0`, `in1`… Those with `bundledAt`, the parameter that holds their
   * first word, share one last binding.
   */
  readonly inputs: readonly { readonly width: Width; readonly bundledAt?: number }[];
  /**
   * A row for which the body returns early stores `skipped` in each word, or with `update` what was there, which the
   * body sees as `old0`, `old1`…
   */
  readonly outputs: readonly {
    readonly width: Width;
    readonly value: string;
    readonly update: boolean;
  }[];
  readonly skipped: string;
  readonly declarations: readonly string[];
  /** Statements that see `row`, and `lane`, the thread's index in its workgroup. */
  readonly body: readonly string[];
  /** Statements that each thread runs once, after its rows. */
  readonly epilogue: readonly string[];
}

/** Zero; the row at which the bindings start; the first row and row count; the same in fours; the grid. */
export const HEADER_WORDS = 7;

export function paramName(index: number): string {
  return `params[${index >> 2}].${"xyzw"[index & 3]}`;
}

export function paramsDeclaration(words: number): string {
  return `@group(0) @binding(0) var<uniform> params: array<vec4u, ${Math.ceil(words / 4)}>;`;
}

export function bindingDeclaration(
  index: number,
  name: string,
  element: string,
  access: Access,
): string {
  const mode = access === "read" ? "read" : "read_write";
  const type = access === "atomic" ? `atomic<${element}>` : element;
  return `@group(0) @binding(${index}) var<storage, ${mode}> ${name}: array<${type}>;`;
}

/** The type that holds four rows, or for 8 bytes two. */
const LOAD_TYPE = { 1: "u32", 2: "vec2u", 4: "vec4u", 8: "vec4u" } as const;

/** The registers that hold a vector's four rows, each with its index in the binding. */
function registers(name: string, width: Width): [register: string, index: string][] {
  return width < 8 ? [[name, "quad"]] : [[name, "2u * quad"], [`${name}b`, "2u * quad + 1u"]];
}

function loadBundled(width: Width, first: string, index: string): string {
  const words = Math.min(width, 4);
  const loads = Array.from({ length: words }, (_, i) => {
    return `bundle[${first} + ${words}u * (${index}) + ${i}u]`;
  });
  return `${LOAD_TYPE[width]}(${loads.join(", ")})`;
}

function extract(name: string, width: Width): string {
  switch (width) {
    case 1:
      return `(${name} >> (8u * k)) & 0xffu`;
    case 2:
      return `(select(${name}.x, ${name}.y, k > 1u) >> (16u * (k & 1u))) & 0xffffu`;
    case 4:
      return `select(${name}.xy, ${name}.zw, k > 1u)[k & 1u]`;
    case 8:
      return `select(select(${name}.xy, ${name}b.xy, k > 1u), ` +
        `select(${name}.zw, ${name}b.zw, k > 1u), (k & 1u) == 1u)`;
  }
}

function insert(name: string, width: Width, value: string): string {
  const put = (register: string, values: string, rows: string): string =>
    `${register} = select(${register}, ${values}, ${rows});`;
  switch (width) {
    case 1:
      return `${name} = insertBits(${name}, ${value}, 8u * k, 8u);`;
    case 2:
      return put(
        name,
        `insertBits(${name}, vec2u(${value}), 16u * (k & 1u), 16u)`,
        "vec2u(k >> 1u) == vec2u(0u, 1u)",
      );
    case 4:
      return put(name, `vec4u(${value})`, "vec4u(k) == vec4u(0u, 1u, 2u, 3u)");
    case 8:
      return put(name, `(${value}).xyxy`, "vec4u(k) == vec4u(0u, 0u, 1u, 1u)") + "\n  " +
        put(`${name}b`, `(${value}).xyxy`, "vec4u(k) == vec4u(2u, 2u, 3u, 3u)");
  }
}

export function renderRowShader(shader: RowShader): string {
  let head = paramsDeclaration(shader.params), bindings = 0;
  let loads = "", stores = "", reads = "", writes = "";
  const bind = (name: string, element: string, access: Access): void => {
    head += `\n${bindingDeclaration(++bindings, name, element, access)}`;
  };
  const load = (register: string, width: Width, value: string): void => {
    head += `\nvar<private> ${register}: ${LOAD_TYPE[width]};`;
    loads += `\n    ${register} = ${value};`;
  };

  shader.arrays.forEach(({ element, access }, i) => bind(`array${i}`, element, access));
  shader.outputs.forEach(({ width, value, update }, i) => {
    bind(`output${i}`, LOAD_TYPE[width], "write");
    for (const [register, index] of registers(`stored${i}`, width)) {
      load(
        register,
        width,
        update ? `output${i}[${index}]` : `${LOAD_TYPE[width]}(${shader.skipped})`,
      );
      stores += `\n    output${i}[${index}] = ${register};`;
    }
    if (update) reads += `\n  let old${i} = ${extract(`stored${i}`, width)};`;
    writes += `\n  ${insert(`stored${i}`, width, value)}`;
  });
  shader.inputs.forEach(({ width, bundledAt }, i) => {
    if (bundledAt === undefined) bind(`input${i}`, LOAD_TYPE[width], "read");
    for (const [register, index] of registers(`loaded${i}`, width)) {
      const value = bundledAt === undefined
        ? `input${i}[${index}]`
        : loadBundled(width, paramName(bundledAt), index);
      load(register, width, value);
    }
    reads += `\n  let in${i} = ${extract(`loaded${i}`, width)};`;
  });
  if (shader.inputs.some(({ bundledAt }) => bundledAt !== undefined)) bind("bundle", "u32", "read");

  const rows = shader.unrolled
    ? "each_row(first, 0u); each_row(first, 1u); each_row(first, 2u); each_row(first, 3u);"
    : "for (var k = 0u; k < 4u; k++) { each_row(first, k); }";
  return `${head}
var<private> lane: u32;
${shader.declarations.join("\n")}

fn opaque_zero() -> u32 { return params[0].x; }

fn each_row(first: u32, k: u32) {
  let row = first + k;
  if (row - params[0].z >= params[0].w) { return; }${reads}
  ${shader.body.join("\n  ")}${writes}
}

@compute @workgroup_size(${shader.threads})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  lane = local;
  for (var quad = params[1].x + id.x; quad < params[1].y; quad += params[1].z) {${loads}
    let first = params[0].y + 4u * quad;
    ${rows}${stores}
  }
  ${shader.epilogue.join("\n  ")}
}`;
}
