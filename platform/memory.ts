/** The machine's memory in bytes, or its container's, where the script may ask without a prompt. */
export function machineMemory(): number | undefined {
  if (Deno.permissions.querySync({ name: "sys", kind: "systemMemoryInfo" }).state !== "granted") {
    return undefined;
  }
  return Math.min(Deno.systemMemoryInfo().total, process.constrainedMemory() || Infinity);
}
