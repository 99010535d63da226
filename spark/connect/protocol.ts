import protobuf from "protobufjs";
import { DEFINITIONS } from "./definitions.ts";

const { root } = protobuf.parse(DEFINITIONS);

/** A message as a plain object with the fields of its definition. */
export type Message = { readonly [field: string]: unknown };

/** A `DataType` message, of which exactly one field is set. */
export interface SparkType extends Message {
  readonly decimal?: { readonly precision: number; readonly scale: number };
  readonly array?: { readonly elementType: SparkType; readonly containsNull: boolean };
  readonly struct?: { readonly fields: readonly SparkField[] };
}

export interface SparkField {
  readonly name: string;
  readonly dataType: SparkType;
  readonly nullable: boolean;
}

/** Some rows of a result, as an Arrow stream. A count of zero is left out on the wire. */
export interface Batch {
  readonly data: Uint8Array;
  readonly rowCount?: number;
  /** The number of rows before it. */
  readonly startOffset?: number;
}

/** The calls that Lacuna makes, and what it reads of their answers. */
export interface Responses {
  ExecutePlan: { batch?: Batch; progress?: { stages: { bytesRead?: number }[] } };
  AnalyzePlan: {
    schema?: { type: SparkType };
    explain?: { text: string };
    version?: { text: string };
    serverSessionId?: string;
  };
  Config: Message;
  Interrupt: { interrupted: string[] };
  ReleaseSession: Message;
  /** An exception, then its causes. */
  FetchErrorDetails: { errors: { message?: string }[] };
}

export type Method = keyof Responses;

/** How deep a Spark server lets messages nest, unless it was set otherwise. */
const MAX_NESTING = 1024;

export function encodeRequest(method: Method, request: Message): Uint8Array {
  const usual = protobuf.util.recursionLimit;
  protobuf.util.recursionLimit = MAX_NESTING;
  try {
    return root.lookupType(`${method}Request`).encode(request).finish();
  } catch (cause) {
    throw new RangeError("Cannot run on Spark: the query has too many steps to send", { cause });
  } finally {
    protobuf.util.recursionLimit = usual;
  }
}

export function decodeResponse<M extends Method>(method: M, bytes: Uint8Array): Responses[M] {
  const type = root.lookupType(`${method}Response`);
  return type.toObject(type.decode(bytes), { longs: Number, arrays: true }) as Responses[M];
}

/** The name under which the server keeps the exception behind a gRPC status. */
export function errorIdOf(status: Uint8Array): string | undefined {
  const type = root.lookupType("Status");
  return type.toObject(type.decode(status)).details?.[0].value?.metadata?.errorId;
}
