import type { Host, Thread, ThreadListener, WorkerScope } from "./contract.ts";

function isGranted(permission: Deno.PermissionDescriptor): boolean {
  return Deno.permissions.querySync(permission).state === "granted";
}

/** A worker's `ref` is under a symbol with no name. A script may have put a subclass in its place. */
function namelessMethod(object: object): (holds: boolean) => void {
  const prototype = Object.getPrototypeOf(object);
  const key = Object.getOwnPropertySymbols(prototype).find((it) => !it.description);
  return key ? prototype[key] : namelessMethod(prototype);
}

// This holds up its caller for about 20 ms. Workers must not start each other, though: Deno has such
// a worker wait a second for a debugger.
function startWorker<Message>(url: URL, { onMessage, onError }: ThreadListener<Message>): Thread {
  const worker = new Worker(url, { type: "module" });
  worker.onmessage = ({ data }): void => onMessage(data);
  worker.onerror = (event): void => {
    event.preventDefault();
    onError(event.message);
  };
  let holding = true;
  const hold = (holds: boolean): void => {
    if (holds !== holding) namelessMethod(worker).call(worker, holding = holds);
  };
  return {
    postMessage: (message, transfer) => worker.postMessage(message, transfer),
    // That method is not documented. To add a version, run tests/cpu/threads.test.ts on it.
    hold: Deno.version.deno.startsWith("2.9.") ? hold : undefined,
    terminate: () => worker.terminate(),
  };
}

// Node's modules take tens of milliseconds to load here, so each waits for its first use.
export const host: Host = {
  name: "Deno",
  version: Deno.version.deno,
  os: Deno.build.os,

  files: Deno,
  locate: (path) => path,
  pathOf: (url) => process.getBuiltinModule("node:url").fileURLToPath(url),
  may: (name, path) => isGranted({ name, path }),
  isFault: (error, kind) => error instanceof Deno.errors[kind],
  fault: (kind, message) => new Deno.errors[kind](message),

  cores: () => navigator.hardwareConcurrency,
  memory: () =>
    isGranted({ name: "sys", kind: "systemMemoryInfo" })
      ? Math.min(Deno.systemMemoryInfo().total, process.constrainedMemory?.() || Infinity)
      : undefined,
  variable: (variable) => isGranted({ name: "env", variable }) ? Deno.env.get(variable) : undefined,
  terminalWidth: () => Deno.stdout.isTerminal() ? Deno.consoleSize().columns : undefined,
  unrefTimer: (timer) => Deno.unrefTimer(timer),

  // A package or a bundle has JavaScript where a checkout has TypeScript.
  workerUrl: (name, base) =>
    new URL(`./${name}.${/\.ts(?:$|[?#])/.test(base) ? "ts" : "js"}`, base),
  mayLoad: (url) =>
    isGranted(
      url.protocol === "file:" ? { name: "read", path: url } : { name: "import", host: url.host },
    ),
  startWorker,
  workerScope: () => globalThis as unknown as WorkerScope,

  // Before 2.7, `popErrorScope` may give no promise.
  gpu: () =>
    /^(1|2\.[0-6])\./.test(Deno.version.deno)
      ? `the WebGPU of Deno ${Deno.version.deno} is too old. Run \`deno upgrade\`, for 2.7 or later`
      : navigator.gpu ?? "WebGPU is off. Run Deno with --unstable-webgpu",
  temporal: () => Temporal,
  decodable: (bytes) => bytes,
  toHex: (bytes) => bytes.toHex(),
  toBase64: (bytes) => bytes.toBase64(),
  fromBase64: (text) => Uint8Array.fromBase64(text),
  fromHex: (text) => Uint8Array.fromHex(text),
};
