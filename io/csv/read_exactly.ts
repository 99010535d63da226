import { host } from "../../platform/host.ts";

/** Fills `into` with the bytes of a local file from `offset`. */
export function readExactly(path: string, offset: number, into: Uint8Array): void {
  using file = host.files.openSync(path.startsWith("file://") ? new URL(path) : path);
  file.seekSync(offset, 0);
  for (let at = 0; at < into.length;) {
    const count = file.readSync(into.subarray(at));
    if (count === null) throw new Error(`Cannot read ${path}: it shrank while it was being read`);
    at += count;
  }
}
