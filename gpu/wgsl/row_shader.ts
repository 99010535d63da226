/** Renders a pass in which a thread takes one row. Short code with no loop compiles fastest. */

export type Access = "read" | "write" | "atomic";

/**
 * An input or output. `packing` is the parameter that holds the logarithm of its rows in a word, so
 * that one shader serves several widths. Without it, a row is one element of the binding.
 */
export interface Packed {
  readonly width: 1 | 2 | 4 | 8;
  readonly packing?: string;
}

export interface Input extends Packed {
  /** If it shares the last binding with others, the parameter that holds its first word. */
  readonly bundledAt?: string;
}

/** What every kind of pass over rows has. */
export interface RowCode {
  /** The number of words in `params`, the {@link HEADER_WORDS} included. */
  readonly params: number;
  /** Bound first, as `array0`, `array1`… for access at any index. */
  readonly arrays: readonly { readonly element: string; readonly access: Access }[];
  /** Bound last. The body sees them as `in0`, `in1`… */
  readonly inputs: readonly Input[];
  readonly declarations: readonly string[];
  /** Statements that see `row`, and `lane`, the thread's index in its workgroup. */
  readonly body: readonly string[];
  /** Statements that each thread runs once, after its rows. */
  readonly epilogue: readonly string[];
}

/** Its epilogue also sees `group_row` and `group_rows`: the workgroup's first row, and how many. */
export interface RowShader extends RowCode {
  /** A row for which the body returns early stores `skipped`, or with `update` keeps its value. */
  readonly outputs: readonly (Packed & { readonly value: string; readonly update: boolean })[];
  readonly skipped: string;
}

export const ROW_THREADS = 256;

/**
 * Zero; the row at which the bindings start; the first row and the row count; and in the bindings,
 * where those rows start and end, in whole fours.
 */
export const HEADER_WORDS = 6;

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

/** Row `at` of an array with `2 ** packing` rows in a word. `wordOf` gives a word by its index. */
export function unpack(wordOf: (index: string) => string, at: string, packing: string): string {
  const word = wordOf(`${at} >> ${packing}`);
  return `extractBits(${word}, (${at} << (5u - ${packing})) & 31u, 32u >> ${packing})`;
}

/** All that comes before a pass's functions. `others` are the bindings between arrays and inputs. */
export function renderHead(
  { params, arrays, inputs, declarations }: RowCode,
  elementOf: (input: Input) => string,
  others: readonly (readonly [name: string, element: string, access: Access])[] = [],
): string {
  const own = inputs.flatMap((input, i) =>
    input.bundledAt ? [] : [[`input${i}`, elementOf(input), "read"] as const]
  );
  const bindings = [
    ...arrays.map(({ element, access }, i) => [`array${i}`, element, access] as const),
    ...others,
    ...own,
    ...own.length < inputs.length ? [["bundle", "u32", "read"] as const] : [],
  ];
  return `${paramsDeclaration(params)}
${
    bindings.map(([name, element, access], i) => bindingDeclaration(i + 1, name, element, access))
      .join("\n")
  }
var<private> lane: u32;
${declarations.join("\n")}

fn opaque_zero() -> u32 { return params[0].x; }`;
}

/** The entry point of a pass in which `work` takes `rowsEach` rows, from place `start` on. */
export function renderMain(rowsEach: number, work: string, epilogue: readonly string[]): string {
  return `@compute @workgroup_size(${ROW_THREADS})
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) grid: vec3u,
  @builtin(local_invocation_index) local: u32,
) {
  lane = local;
  let start = params[1].x + ${rowsEach * ROW_THREADS}u * (group.y * grid.x + group.x);
  let group_row = params[0].y + start;
  let group_rows = min(params[1].y - min(start, params[1].y), ${rowsEach * ROW_THREADS}u);
  if (${rowsEach}u * lane < group_rows) {
    ${work}
  }
  ${epilogue.join("\n  ")}
}`;
}

function elementOf({ width }: Packed): string {
  return width === 8 ? "vec2u" : "u32";
}

function load(name: string, { packing, bundledAt }: Input): string {
  const wordOf = (index: string): string =>
    bundledAt ? `bundle[${bundledAt} + (${index})]` : `${name}[${index}]`;
  if (packing) return unpack(wordOf, "place", packing);
  return bundledAt
    ? `vec2u(${wordOf("2u * place")}, ${wordOf("2u * place + 1u")})`
    : wordOf("place");
}

export function renderRowShader(shader: RowShader): string {
  const { inputs, outputs, skipped, body, epilogue } = shader;
  let variables = "", initial = "", stores = "", packedStores = "";
  outputs.forEach((output, i) => {
    const { packing, update } = output, element = elementOf(output), stored = `stored${i}`;
    variables += `\nvar<private> ${stored}: ${element};`;
    initial += `\n    ${stored} = ${
      update ? load(`output${i}`, output) : `${element}(${skipped})`
    };`;
    if (!packing) return void (stores += `\n    output${i}[place] = ${stored};`);
    // Threads that share a word put it together in workgroup memory.
    variables += `\nvar<workgroup> words${i}: array<atomic<u32>, ${ROW_THREADS / 2}>;`;
    stores += `\n    atomicOr(&words${i}[lane >> ${packing}], ` +
      `insertBits(0u, ${stored}, (lane << (5u - ${packing})) & 31u, 32u >> ${packing}));`;
    packedStores += `\n  if ((lane << ${packing}) < group_rows) { ` +
      `output${i}[(start >> ${packing}) + lane] = atomicLoad(&words${i}[lane]); }`;
  });
  const bindings = outputs.map((output, i) => [`output${i}`, elementOf(output), "write"] as const);
  const lines = [
    ...inputs.map((input, i) => `let in${i} = ${load(`input${i}`, input)};`),
    ...body,
    ...outputs.map(({ value }, i) => `stored${i} = ${value};`),
  ];
  const work = `let place = start + lane;
    let row = group_row + lane;${initial}
    if (row - params[0].z < params[0].w) { each_row(row, place); }${stores}`;
  return `${renderHead(shader, elementOf, bindings)}${variables}

fn each_row(row: u32, place: u32) {
  ${lines.join("\n  ")}
}

${
    renderMain(
      1,
      work,
      packedStores ? [`workgroupBarrier();${packedStores}`, ...epilogue] : epilogue,
    )
  }`;
}
