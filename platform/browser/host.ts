import type { Files, Host, WorkerName, WorkerScope } from "../contract.ts";

// The package's build puts each worker here as one file. Written out so, bundlers copy them.
const WORKERS: Record<WorkerName, () => URL> = {
  cpu_worker: () => new URL("./cpu_worker.js", import.meta.url),
  csv_worker: () => new URL("./csv_worker.js", import.meta.url),
  parquet_worker: () => new URL("./parquet_worker.js", import.meta.url),
};

const scope = globalThis as { document?: { baseURI: string }; crossOriginIsolated?: boolean };

function noFiles(): never {
  throw new TypeError("Cannot use local files: a browser gives them only as a File or a Blob");
}

export const host: Host = {
  name: "browser",
  version: navigator.userAgent,
  os: /^(Mac|iP)/.test(navigator.platform) ? "darwin" : "other",

  files: new Proxy({} as Files, { get: () => noFiles }),
  locate: (path) => new URL(path, scope.document?.baseURI ?? location.href),
  pathOf: noFiles,
  may: () => false,
  isFault: () => false,
  fault: (_, message) => new Error(message),

  cores: () => scope.crossOriginIsolated ? navigator.hardwareConcurrency : 1,
  memory: () => undefined,
  variable: () => undefined,
  terminalWidth: () => undefined,
  unrefTimer(): void {},

  workerUrl: (name) => WORKERS[name](),
  mayLoad: (url) => scope.crossOriginIsolated === true && url.origin === location.origin,
  startWorker(url, { onMessage, onError }) {
    const worker = new Worker(url, { type: "module" });
    worker.onmessage = ({ data }): void => onMessage(data);
    // The event has no message if the file was not found.
    worker.onerror = (event): void => onError(event.message ?? "it is not served");
    return Object.assign(worker, { hold(): void {} });
  },
  workerScope: () => globalThis as unknown as WorkerScope,

  gpu: () =>
    navigator.gpu ?? "this browser has no WebGPU, or the page is not on HTTPS or localhost",
  temporal() {
    if (typeof Temporal === "object") return Temporal;
    throw new Error("Cannot use time zones or ranges of dates: this browser has no Temporal");
  },
  decodable: (bytes) => bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice(),
  toHex: (bytes) => bytes.toHex(),
  toBase64: (bytes) => bytes.toBase64(),
  fromBase64: (text) => Uint8Array.fromBase64(text),
  fromHex: (text) => Uint8Array.fromHex(text),
};
