import { truncatedFile } from "../signature.ts";
import { labelOf, openFile, plainFileOf, readBytes, type Source } from "../source.ts";
import type { RandomAccess } from "./footer.ts";

/** A local file is read a range at a time, and any other source whole. */
export async function openInput(source: Source): Promise<RandomAccess> {
  const label = labelOf(source), path = plainFileOf(source);
  if (path === undefined) return inputOfBytes(await readBytes(source), label);
  const file = await openFile(path), { isFile, size } = file.statSync();
  if (!isFile) return inputOfBytes(await readBytes(file.readable), label);
  return {
    label,
    size,
    async read(position, bytes): Promise<void> {
      file.seekSync(position, Deno.SeekMode.Start);
      for (let filled = 0; filled < bytes.length;) {
        const count = await file.read(bytes.subarray(filled));
        if (count === null) throw truncatedFile(label, "Parquet");
        filled += count;
      }
    },
    [Symbol.dispose]: () => file.close(),
  };
}

function inputOfBytes(all: Uint8Array, label: string): RandomAccess {
  return {
    label,
    size: all.length,
    read: (position, bytes) =>
      Promise.resolve(bytes.set(all.subarray(position, position + bytes.length))),
    [Symbol.dispose]: () => {},
  };
}
