import type { Host, WorkerScope } from "./contract.ts";

function isGranted(permission: Deno.PermissionDescriptor): boolean {
  return Deno.permissions.querySync(permission).state === "granted";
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
      ? Math.min(Deno.systemMemoryInfo().total, process.constrainedMemory() || Infinity)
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
  startWorker(url, name, { onMessage, onError }) {
    const worker = new Worker(url, { type: "module", name });
    worker.onmessage = ({ data }): void => onMessage(data);
    worker.onerror = (event): void => {
      event.preventDefault();
      onError(event.message);
    };
    return worker;
  },
  workerScope: () => globalThis as unknown as WorkerScope,

  gpu: () => navigator.gpu ?? "WebGPU is off. Run Deno with --unstable-webgpu",
  temporal: () => Temporal,
  decodable: (bytes) => bytes,
  toHex: (bytes) => bytes.toHex(),
  toBase64: (bytes) => bytes.toBase64(),
  fromBase64: (text) => Uint8Array.fromBase64(text),
  fromHex: (text) => Uint8Array.fromHex(text),
};
