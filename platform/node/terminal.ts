import process from "node:process";
import type { Terminal } from "../contract.ts";

export { parseArgs } from "node:util";

// A failed write is told to its callback. Unheard here, it would also end the process.
process.stdout.on("error", () => {});

function writeOut(bytes: Uint8Array): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(bytes, (error) => error ? reject(error) : resolve())
  );
}

export const terminal: Terminal = {
  args: process.argv.slice(2),
  runtime: `Node ${process.versions.node} on ${process.arch}-${process.platform}`,
  stdin: () =>
    ReadableStream.from<Uint8Array>(process.stdin).pipeThrough(
      // A Buffer's `slice` does not copy, as readers expect that it does.
      new TransformStream({ transform: (piece, stream) => stream.enqueue(new Uint8Array(piece)) }),
    ),
  stdout: () => new WritableStream({ write: writeOut }),
  writeOut,
  writeError: (bytes) => void process.stderr.write(bytes),
  isTerminal: (stream) => process[stream].isTTY === true,
  onInterrupt(listener) {
    process.on("SIGINT", listener);
    return { [Symbol.dispose]: () => void process.off("SIGINT", listener) };
  },
  exit: (code) => process.exit(code),
};
