import type { ColumnData, FixedArray, Table } from "../columns/column_data.ts";
import type { DataType, FixedType, NumberType } from "../columns/types.ts";
import type { Expr } from "./expr.ts";
import type { Plan, Schema } from "./plan.ts";

/** How far a query has come. `total` is absent when it is not known. */
export interface Progress {
  readonly done: number;
  readonly total?: number;
  readonly unit: "bytes" | "rows";
}

/** Offers the array in which a result's column is wanted. */
export type Place = (name: string, type: FixedType, length: number) => FixedArray | undefined;

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** An engine may pass it by. */
  readonly place?: Place;
}

export interface ExplainOptions {
  readonly wgsl?: boolean;
  readonly analyze?: boolean;
}

/** Runs optimised plans. */
export interface Engine {
  readonly kind: "cpu" | "gpu" | "spark";
  collect(plan: Plan, options?: RunOptions): Promise<Table>;
  /** Lines that say how this engine runs the plan. The caller prints its physical plan. */
  explain(plan: Plan, options?: ExplainOptions): Promise<string[]>;
}

export interface BatchRequest extends RunOptions {
  /** The columns to give, in this order. With none, batches still count their rows. */
  readonly columns: readonly string[];
  /** Tests that the caller will apply anyway. The source may skip rows that fail one. */
  readonly filters: readonly Expr[];
  readonly onProgress?: (progress: Progress) => void;
}

/** Where a source's bytes lie and how to read them. `io/` defines each format's. */
export interface Encoded {
  readonly format: string;
  /** What is left to the host, each as a clause for `explain`: "undoes zstd". */
  readonly hostWork?: readonly string[];
}

/** Why a source must be decoded on the host, as a clause for `explain`: "its quote is '". */
export interface HostOnly {
  readonly format?: undefined;
  readonly reason: string;
}

export interface DecodeOptions extends RunOptions {
  /** About the most device memory that one batch should take, encoded or decoded. */
  readonly batchBytes: number;
  /** Told of what the data turns out to leave to the host, as a clause like those of `hostWork`. */
  readonly onHostWork?: (clause: string) => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** What reading some columns of a source's files takes. */
export interface FileSize {
  readonly format: string;
  readonly bytes: number;
  /** The bytes of text that they unpack to, if the file says. */
  readonly textBytes?: number;
  /** The share of those bytes that is converted, where others are only passed over. */
  readonly converted?: number;
  /** Whether a device has been sent them, and so may still have them. */
  readonly sent?: boolean;
}

/** Rows that arrive a bounded batch at a time, and can be read again. */
export interface BatchSource {
  readonly label: string;
  readonly schema: Schema;
  readonly estimatedRows: number;
  fileSize?(columns: readonly string[]): FileSize;
  /** About the most distinct values that a batch has in a column, if that is quick to find. */
  valuesPerBatch?(column: string): number | undefined;
  batches(request: BatchRequest): AsyncIterable<Table>;
  /** Exactly the rows of `batches`, for a device to decode. It leaves no file open, and may never be decoded. */
  encoded?(request: BatchRequest): Encoded | HostOnly | Promise<Encoded | HostOnly>;
}

/**
 * One reference to a column in device memory. Each method that returns a column returns a new
 * reference, and the last `dispose` frees the storage. After `dispose`, other methods throw.
 * Arguments have been checked by the caller.
 */
export interface DeviceColumn {
  readonly engine: DeviceEngine;
  readonly type: DataType;
  readonly length: number;
  readonly missingOnly: boolean;
  /** How its values are stored, if not as their type, for `explain`: "1 byte". */
  readonly encoding: string | undefined;
  /** Rows `[from, to)`. The whole range is how to take another reference. */
  slice(from: number, to: number): DeviceColumn;
  reshape(size: number): DeviceColumn;
  flatten(): DeviceColumn;
  /** To a type of equal width. To `int` it throws, unless the values are known to be safe. */
  reinterpret(type: NumberType): DeviceColumn;
  copy(): DeviceColumn;
  download(): Promise<ColumnData>;
  dispose(): void;
}

export interface DeviceTable {
  readonly engine: DeviceEngine;
  readonly rowCount: number;
  readonly columns: ReadonlyMap<string, DeviceColumn>;
}

/** A host column's values on a device. */
export interface DeviceCopy {
  /** Absent once the device has given it up, which it does not between `retain` and `release`. */
  readonly column: DeviceColumn | undefined;
  retain(): void;
  release(): void;
  /** The host column under another type with the same storage, still without a download. */
  labelled(type: DataType): ColumnData;
}

/** The host columns that were decoded on a device. Looking at their values downloads them. */
export const DEVICE_COPIES: WeakMap<ColumnData, DeviceCopy> = new WeakMap();

/** What the planner knows of a column. Only `unique` is certain; the rest may be estimates. */
export interface ColumnStatistics {
  readonly distinct: number;
  readonly min?: number;
  readonly max?: number;
  /** Whether it is sure to have no missing value and no repeat. Absent if that was not checked. */
  readonly unique?: boolean;
}

export interface DeviceInfo {
  readonly adapter: string;
  readonly software: boolean;
  readonly profile: "native" | "portable";
  /** The features beyond core WebGPU that are in use. */
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
  readonly readback: "fast" | "canvas" | "standard";
}

/** An engine that can keep results in its own memory. */
export interface DeviceEngine extends Engine {
  readonly kind: "gpu";
  readonly info: DeviceInfo;
  /** The most bytes that it may allocate; `Infinity` when only the device limits it. */
  readonly memoryLimit: number;
  /** The bytes that live columns and running queries hold. */
  readonly bytesInUse: number;
  /** Whether the device is lost or disposed. */
  readonly ended: boolean;
  /** Runs `plan` and keeps the result. The caller disposes each of its columns. */
  hold(plan: Plan, options?: RunOptions): Promise<DeviceTable>;
  /**
   * The rows of a source in order, in any number of batches. The caller disposes each batch's
   * columns, and may run queries between batches or stop early.
   */
  decode(encoded: Encoded, options: DecodeOptions): AsyncIterable<DeviceTable>;
  /** The statistics of some of its columns, of which those marked in `keys` are checked for repeats. */
  statistics(
    columns: readonly DeviceColumn[],
    keys: readonly boolean[],
  ): Promise<ColumnStatistics[]>;
  /** Frees the device. Its columns can no longer be used. */
  dispose(): void;
}

/** A plan needs more than the engine's memory or limits allow. It may fit in smaller batches. */
export class CapacityError extends RangeError {}

/** A join's inputs fit, but its result does not. */
export class JoinSizeError extends CapacityError {}

/** A result passes a stated limit, which smaller batches would only put off. */
export class SizeLimitError extends CapacityError {}

/** An engine knows only that some key repeats. Finding which takes a query of its own. */
export class RelationshipError extends RangeError {}
