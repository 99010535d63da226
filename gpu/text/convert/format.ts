import { bytesOf } from "../../../columns/column_data.ts";
import { type FixedType, isFloat } from "../../../columns/types.ts";
import { spelledType } from "../../../plan/expr.ts";
import { loadValue } from "../../expressions/load.ts";
import { type KernelBuffer, runKernel } from "../../passes/kernel.ts";
import { computeVector } from "../../passes/run_pass.ts";
import type { Region } from "../../runtime/memory.ts";
import { chunkLimits, type TextChunk, textsOfChunks } from "../../storage/device_texts.ts";
import { allocateVector, regionsOf, whole } from "../../storage/vector.ts";
import { BYTE_WRITER, LOW_BYTES } from "../../wgsl/bytes.ts";
import type { TextFunction } from "../function.ts";
import { layOut } from "../lay_out.ts";
import { powersOfTen } from "./shortest.ts";
import { spellingOf } from "./spelling.ts";

// Runs twice, first to measure.
const WRITE = /* wgsl */ `${LOW_BYTES}${BYTE_WRITER}

fn writes_output() -> bool { return args.writing != 0u; }

fn put(byte: u32) { emit(byte, 1u); }

fn run(row: u32) {
  if (writes_output()) { begin_output(places[row] - args.out_base); }
  spell(values[row]);
  if (writes_output()) { end_output(); } else { places[row] = out_at; }
}`;

export const format: TextFunction = async (job, call, cases) => {
  const { count } = cases, type = spelledType(call) as FixedType, label = "write values as text";
  const values = computeVector(job, label, count, (pass) => {
    const [low, high = "0u"] = loadValue(pass, cases.column(0)).words;
    return `vec2u(${low}, ${high})`;
  }, 8);
  const tables: Record<string, KernelBuffer> = {};
  if (isFloat(type)) {
    tables.powers = { region: job.allocate(powersOfTen().byteLength), element: "vec4u" };
    job.runtime.recorder.write(tables.powers.region, bytesOf(powersOfTen()));
  }
  const code = spellingOf(type) + WRITE, parts: TextChunk[] = [];
  const batch = Math.min(chunkLimits(job.capabilities.bindingBytes).count, values.chunkRows);
  for (let first = 0; first < count; first += batch) {
    const rows = Math.min(batch, count - first), places = allocateVector(job, rows + 1);
    const run = (out: Region, target?: TextChunk): void => {
      const from = target?.first ?? 0;
      runKernel(
        job,
        {
          label,
          code,
          params: { writing: +!!target, out_base: target?.base ?? 0 },
          buffers: {
            ...tables,
            values: { region: regionsOf(values, first, first + rows)[0], element: "vec2u" },
            places: { region: whole(places), access: "write" },
            out: { region: out, access: "atomic" },
          },
        },
        from + (target?.count ?? rows),
        from,
      );
    };
    run(job.allocate(4));
    const { chunks } = await layOut(job, places, rows);
    for (const target of chunks) run(target.bytes, target);
    parts.push(...chunks);
  }
  return { values: textsOfChunks(parts) };
};
