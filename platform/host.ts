import type { Host, Thread, ThreadListener, WorkerScope } from "./contract.ts";

function isGranted(permission: Deno.PermissionDescriptor): boolean {
  return Deno.permissions.querySync(permission).state === "granted";
}

// `new Worker` holds up its caller for about 18 ms. So this thread starts one, and each worker starts
// another for half of the rest. Their errors rise to the first, and each has a port to this thread.
const LAUNCHER = `data:text/javascript,${
  encodeURIComponent(`onmessage = async ({ data: { url, ports } }) => {
    while (ports.length > 1) {
      const half = ports.splice(ports.length + 1 >> 1);
      new Worker(import.meta.url, { type: "module" }).postMessage({ url, ports: half }, half);
    }
    globalThis.port = ports[0];
    await import(url);
  }`)
}`;

/** Workers that start together, once this turn has asked for all that it wants. */
class Launch {
  static open: Launch | undefined;
  readonly worker = new Worker(LAUNCHER, { type: "module" });
  readonly channels: MessageChannel[] = [];
  #holds = true;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(url: URL, onError: (message: string) => void) {
    this.worker.onerror = (event): void => {
      event.preventDefault();
      onError(event.message);
    };
    queueMicrotask(() => {
      Launch.open = undefined;
      const ports = this.channels.map(({ port2 }) => port2);
      this.worker.postMessage({ url: url.href, ports }, ports);
    });
  }

  /** A worker's `ref` is under a symbol with no name, and a port forgets `unref` at each message. */
  hold(holds: boolean): void {
    if (holds !== this.#holds) namelessMethod(this.worker).call(this.worker, this.#holds = holds);
    this.#timer ??= holds ? undefined : setTimeout(() => {
      this.#timer = undefined;
      for (const { port1 } of this.channels as unknown as { port1: Referenced }[]) {
        port1.ref();
        port1.unref();
      }
    });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.worker.terminate();
  }
}

/** A script may have put a subclass in the place of `Worker`. */
function namelessMethod(object: object): (holds: boolean) => void {
  const prototype = Object.getPrototypeOf(object);
  const key = Object.getOwnPropertySymbols(prototype).find((it) => !it.description);
  return key ? prototype[key] : namelessMethod(prototype);
}

type Referenced = Record<"ref" | "unref", () => void>;

function startWorker<Message>(url: URL, { onMessage, onError }: ThreadListener<Message>): Thread {
  const launch = Launch.open ??= new Launch(url, onError), channel = new MessageChannel();
  const { port1 } = channel;
  launch.channels.push(channel);
  port1.onmessage = ({ data }): void => onMessage(data);
  return {
    postMessage: (message, transfer) => port1.postMessage(message, transfer),
    // Neither means is documented. To add a version, run tests/cpu/threads.test.ts on it.
    hold: Deno.version.deno.startsWith("2.9.") ? (holds) => launch.hold(holds) : undefined,
    terminate(): void {
      port1.close();
      launch.end();
    },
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
  workerScope: () => (globalThis as { port?: WorkerScope }).port ?? { onmessage(): void {} },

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
