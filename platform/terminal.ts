import type { Terminal } from "./contract.ts";

export { parseArgs } from "node:util";

export const terminal: Terminal = {
  args: Deno.args,
  runtime: `Deno ${Deno.version.deno} on ${Deno.build.target}`,
  stdin: () => Deno.stdin.readable,
  stdout: () => Deno.stdout.writable,
  async writeOut(bytes) {
    while (bytes.length > 0) bytes = bytes.subarray(await Deno.stdout.write(bytes));
  },
  writeError: (bytes) => void Deno.stderr.writeSync(bytes),
  isTerminal: (stream) => Deno[stream].isTerminal(),
  onInterrupt(listener) {
    Deno.addSignalListener("SIGINT", listener);
    return { [Symbol.dispose]: () => Deno.removeSignalListener("SIGINT", listener) };
  },
  exit: (code) => Deno.exit(code),
};
