import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import { availableParallelism, totalmem } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parentPort, Worker } from "node:worker_threads";
import type { Fault, Host, WorkerScope } from "../contract.ts";
import { files } from "./files.ts";

const require = createRequire(import.meta.url);

const CODES: Record<Fault, readonly string[]> = {
  NotFound: ["ENOENT"],
  IsADirectory: ["EISDIR"],
  PermissionDenied: ["EACCES", "EPERM"],
  NotCapable: ["ERR_ACCESS_DENIED"],
  BrokenPipe: ["EPIPE"],
};

let dawn: GPU | string | undefined;

/** Dawn, from the optional package `webgpu`. It lives for as long as `dawn` refers to it. */
function loadDawn(): GPU | string {
  try {
    const { create, globals } = require("webgpu");
    Object.assign(globalThis, globals);
    return create([]);
  } catch (error) {
    const { code, message } = error as { code?: string; message: string };
    return code === "MODULE_NOT_FOUND" && message.includes("'webgpu'")
      ? "Node has no WebGPU of its own: run `npm install webgpu`"
      : `the package webgpu does not load (${message.split("\n")[0]})`;
  }
}

/** Everything is allowed unless Node runs with `--permission`. */
function isGranted(scope: string, path?: string | URL): boolean {
  return process.permission?.has(scope, path instanceof URL ? fileURLToPath(path) : path) ?? true;
}

function bufferOf({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}

export const host: Host = {
  name: "Node",
  version: process.versions.node,
  os: process.platform === "win32" ? "windows" : process.platform,

  files,
  locate: (path) => path,
  pathOf: fileURLToPath,
  may: (action, path) => isGranted(`fs.${action}`, path),
  isFault: (error, kind) => CODES[kind].includes((error as { code: string })?.code),
  fault: (kind, message) => Object.assign(new Error(message), { code: CODES[kind][0] }),

  cores: availableParallelism,
  memory: () => Math.min(totalmem(), process.constrainedMemory() || Infinity),
  variable: (name) => process.env[name],
  terminalWidth: () => process.stdout.columns,
  unrefTimer: (timer) => void timer.unref(),

  workerUrl: (name, base) => new URL(`./${name}.js`, base),
  mayLoad: (url) => isGranted("worker") && isGranted("fs.read", url),
  startWorker(url, { onMessage, onError }) {
    // The script's own flags, such as --input-type, need not suit a worker.
    const worker = new Worker(url, { execArgv: [] })
      .on("message", onMessage)
      .on("error", (error: Error) => onError(error.message));
    return {
      postMessage: (message, transfer) => worker.postMessage(message, transfer),
      hold: (holds) => holds ? worker.ref() : worker.unref(),
      terminate: () => void worker.terminate(),
    };
  },
  workerScope: (): WorkerScope => ({
    set onmessage(listener: WorkerScope["onmessage"]) {
      parentPort?.on("message", (data) => listener({ data: data as never }));
    },
    postMessage: parentPort?.postMessage.bind(parentPort),
  }),

  gpu: () => navigator.gpu ?? (dawn ??= loadDawn()),
  // Node has it from version 26.
  temporal: () => globalThis.Temporal ?? require("temporal-polyfill").Temporal,
  decodable: (bytes) => bytes,
  toHex: (bytes) => bufferOf(bytes).toString("hex"),
  toBase64: (bytes) => bufferOf(bytes).toString("base64"),
  fromBase64: (text) => new Uint8Array(Buffer.from(text, "base64")),
  fromHex: (text) => new Uint8Array(Buffer.from(text, "hex")),
};
