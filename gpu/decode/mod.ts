import type { DecodeOptions, DeviceEngine, DeviceTable, Encoded } from "../../plan/engine.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Turns one format's bytes into batches on the device. It holds no job open across a `yield`. */
export type Decoder<E extends Encoded = Encoded> = (
  engine: DeviceEngine,
  runtime: Runtime,
  encoded: E,
  options: DecodeOptions,
) => AsyncIterable<DeviceTable>;

/** Each format's decoder, which loads on first use. */
const DECODERS: Readonly<Record<string, () => Promise<Decoder<never>>>> = {
  csv: async () => (await import("./csv/mod.ts")).decodeCsv,
  parquet: async () => (await import("./parquet/mod.ts")).decodeParquet,
};

export async function decoderOf({ format }: Encoded): Promise<Decoder> {
  if (!Object.hasOwn(DECODERS, format)) {
    throw new TypeError(`Cannot decode on the GPU: it has no decoder for ${format}`);
  }
  return await DECODERS[format]() as Decoder;
}
