/**
 * What Lacuna asks of a runtime. The library imports Deno's form, such as `host.ts`. In the package,
 * the conditions of package.json's `imports` put its namesake in `node/` or `browser/` in its place.
 */

export type Path = string | URL;

export interface FileInfo {
  readonly isFile: boolean;
  readonly isDirectory: boolean;
  readonly isSymlink: boolean;
  readonly size: number;
  readonly mtime: Date | null;
  readonly ino: number | null;
  readonly mode: number | null;
  readonly nlink: number | null;
  readonly uid: number | null;
  readonly gid: number | null;
}

export interface OpenOptions {
  read?: boolean;
  write?: boolean;
  create?: boolean;
  createNew?: boolean;
  truncate?: boolean;
  mode?: number;
}

/** Reads and writes may take fewer bytes than they are given. A read gives `null` at the end. */
export interface OpenFile extends Disposable {
  /** Either stream closes the file when it ends. */
  readonly readable: ReadableStream<Uint8Array<ArrayBuffer>>;
  readonly writable: WritableStream<Uint8Array>;
  /** `whence` is 0, for the file's start. */
  seekSync(offset: number, whence: 0): void;
  read(into: Uint8Array): Promise<number | null>;
  readSync(into: Uint8Array): number | null;
  write(bytes: Uint8Array): Promise<number>;
  writeSync(bytes: Uint8Array): number;
  statSync(): FileInfo;
  syncData(): Promise<void>;
  close(): void;
}

/** A part of Deno's own interface, so that nothing stands between Deno and its files. */
export interface Files {
  open(path: Path, options?: OpenOptions): Promise<OpenFile>;
  openSync(path: Path, options?: OpenOptions): OpenFile;
  readFile(path: Path): Promise<Uint8Array>;
  stat(path: Path): Promise<FileInfo>;
  statSync(path: Path): FileInfo;
  lstat(path: Path): Promise<FileInfo>;
  readLink(path: Path): Promise<string>;
  realPathSync(path: Path): string;
  readDirSync(path: Path): Iterable<{ name: string; isDirectory: boolean; isSymlink: boolean }>;
  chown(path: Path, uid: number | null, gid: number | null): Promise<void>;
  chmod(path: Path, mode: number): Promise<void>;
  rename(from: Path, to: Path): Promise<void>;
  remove(path: Path): Promise<void>;
  removeSync(path: Path): void;
  makeTempFileSync(options: { dir?: string; prefix: string }): string;
}

/** `NotCapable` says that the script lacks a permission flag, and `PermissionDenied` that the user does. */
export type Fault = "NotFound" | "IsADirectory" | "PermissionDenied" | "NotCapable" | "BrokenPipe";

export type WorkerName = "cpu_worker" | "csv_worker" | "parquet_worker";

export interface Thread {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  /** Says whether it keeps the process alive. Absent where it always does. */
  readonly hold?: (holds: boolean) => void;
  terminate(): void;
}

export interface ThreadListener<Message> {
  onMessage(message: Message): void;
  onError(message: string): void;
}

/** A worker's own end of its `Thread`. */
export interface WorkerScope {
  onmessage: (event: { data: never }) => void;
  /** Absent where the module has been imported outside a worker. */
  postMessage?(message: unknown, transfer: ArrayBuffer[]): void;
}

export interface Host {
  readonly name: "Deno" | "Node" | "browser";
  readonly version: string;
  /** As Deno names systems: `linux`, `darwin`, `windows`. */
  readonly os: string;

  readonly files: Files;
  /** What a path means: itself, or in a browser an address beside the page. */
  locate(path: string): Path;
  pathOf(fileUrl: URL): string;
  /** Whether the script may do this with no prompt. */
  may(action: "read" | "write", path: Path): boolean;
  isFault(error: unknown, kind: Fault): boolean;
  /** The error that this runtime's own scripts would catch as `kind`. */
  fault(kind: Fault, message: string): Error;

  /** How many threads can share memory and run at once. */
  cores(): number;
  /** The machine's memory in bytes, or its container's, where the script may ask with no prompt. */
  memory(): number | undefined;
  /** An environment variable, where the script may ask with no prompt. */
  variable(name: string): string | undefined;
  terminalWidth(): number | undefined;
  /** Lets the process end before `timer` is due. */
  unrefTimer(timer: ReturnType<typeof setTimeout>): void;

  /** Where a worker's module is. `base` is the URL of a module in its folder. */
  workerUrl(name: WorkerName, base: string): URL;
  mayLoad(worker: URL): boolean;
  startWorker<Message>(url: URL, listener: ThreadListener<Message>): Thread;
  workerScope(): WorkerScope;

  /** WebGPU, or else why there is none and what to do. */
  gpu(): GPU | string;
  temporal(): typeof Temporal;
  /** `bytes` in memory that `TextDecoder` accepts. */
  decodable(bytes: Uint8Array): Uint8Array;
  toHex(bytes: Uint8Array): string;
  toBase64(bytes: Uint8Array): string;
  fromBase64(text: string): Uint8Array;
  fromHex(text: string): Uint8Array;
}

/** The most bytes that may come out, and how many to allocate at a time. */
export interface OutputLimits {
  readonly maxOutputLength: number;
  readonly chunkSize: number;
}

/** What `codecs.ts` exports. */
export interface Codecs {
  gunzip(bytes: Uint8Array, limits: OutputLimits): Uint8Array;
  brotli(bytes: Uint8Array, limits: OutputLimits): Uint8Array;
  zstd(bytes: Uint8Array, limits?: OutputLimits): Uint8Array;
  /** `before` is the checksum of the bytes that came before these. */
  crc32(bytes: Uint8Array, before?: number): number;
  /** What the first bytes of a gzip file stand for. */
  gunzipStart(head: Uint8Array): Promise<Uint8Array>;
  /** The contents of a gzip file. A failure is a SyntaxError that names `label`. */
  gunzipStream(stream: ReadableStream<Uint8Array>, label: string): ReadableStream<Uint8Array>;
}

/** What `terminal.ts` exports, for the `lacuna` command. */
export interface Terminal {
  readonly args: string[];
  /** The runtime and the machine, in words. */
  readonly runtime: string;
  stdin(): ReadableStream<Uint8Array>;
  stdout(): WritableStream<Uint8Array>;
  /** Unlike `console.log`, this fails when the output does. */
  writeOut(bytes: Uint8Array): Promise<void>;
  writeError(bytes: Uint8Array): void;
  isTerminal(stream: "stdout" | "stderr"): boolean;
  /** Calls `listener` at Ctrl-C, in place of ending the process. */
  onInterrupt(listener: () => void): Disposable;
  exit(code: number): never;
}
