import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";
import { type Access, bindingDeclaration } from "../wgsl/row_shader.ts";

/** A region that WGSL sees as an array. By default it is read, as `u32`s. */
export interface KernelBuffer {
  readonly region: Region;
  readonly access?: Access;
  readonly element?: string;
}

/** Fixed WGSL. Each use of one `code` must name the same parameters and buffers, in one order. */
export interface Kernel {
  readonly label: string;
  /** Defines `fn run(item: u32)`. */
  readonly code: string;
  /** Words that the code reads as `args.name`. */
  readonly params?: Readonly<Record<string, number>>;
  readonly buffers?: Readonly<Record<string, KernelBuffer>>;
}

const THREADS = 256;
/** A thread takes one item, so that llvmpipe's limit on a thread's loops is one for an item. */
const MOST_ITEMS = 65_535 * THREADS;
const shaders = new Map<string, string>();

function render({ code, params = {}, buffers = {} }: Kernel): string {
  const fields = ["zero", "first_item", "end_item", ...Object.keys(params)];
  const bindings = Object.entries(buffers).map(([name, { access = "read", element = "u32" }], i) =>
    bindingDeclaration(i + 1, name, element, access)
  );
  return /* wgsl */ `struct Args { ${fields.map((name) => `${name}: u32`).join(", ")} }
@group(0) @binding(0) var<uniform> args: Args;
${bindings.join("\n")}

fn opaque_zero() -> u32 { return args.zero; }
${code}

@compute @workgroup_size(${THREADS})
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < args.end_item - args.first_item) { run(args.first_item + id.x); }
}`;
}

/** Runs a thread for each item of `[from, to)`. */
export function runKernel(job: Job, kernel: Kernel, to: number, from = 0): void {
  if (!shaders.has(kernel.code)) shaders.set(kernel.code, render(kernel));
  const code = shaders.get(kernel.code)!;
  const own = Object.values(kernel.params ?? {}).map((word) => word >>> 0);
  const bindings = Object.values(kernel.buffers ?? {}).map(({ region, access = "read" }) => {
    return { region, writes: access !== "read" };
  });
  for (let first = from; first < to; first += MOST_ITEMS) {
    const end = Math.min(first + MOST_ITEMS, to), groups = Math.ceil((end - first) / THREADS);
    job.dispatch({ label: kernel.label, code, params: [0, first, end, ...own], bindings, groups });
  }
}
