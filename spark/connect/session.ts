import type { Progress, RunOptions } from "../../plan/engine.ts";
import { Buffer, type Client, type ServiceError, status } from "../../platform/grpc.ts";
import { type Address, defaultUser } from "./address.ts";
import { createClient, metadataOf } from "./channel.ts";
import { describeFailure } from "./failure.ts";
import {
  type Batch,
  decodeResponse,
  encodeRequest,
  errorIdOf,
  type Message,
  type Method,
  type Responses,
  type SparkField,
} from "./protocol.ts";
import { SETTINGS } from "./settings.ts";

const SERVICE = "/spark.connect.SparkConnectService/";
const INTERRUPT_BY_OPERATION = 3;
const EXPLAIN_SIMPLE = 1;
const INTERRUPT_ATTEMPTS = 10;
/** So many in a row, and the server counts as lost. */
const MISSED_HEARTBEATS = 3;
/** The largest request that a Spark server takes, unless it was set otherwise. */
const MAX_REQUEST_BYTES = 128 * 2 ** 20;

export interface JobOptions extends RunOptions {
  /** Told every few seconds how many bytes the cluster has read. */
  readonly onProgress?: (progress: Progress) => void;
}

/** A session on a Spark Connect server. */
export class Session {
  readonly endpoint: string;
  readonly #address: Address;
  readonly #client: Client;
  readonly #id: string;
  readonly #patience: number;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  #serverSessionId: string | undefined;

  private constructor(address: Address, patience: number) {
    this.endpoint = address.endpoint;
    this.#address = { ...address, userId: address.userId ?? defaultUser() };
    this.#patience = patience;
    this.#id = address.sessionId ?? crypto.randomUUID();
    this.#client = createClient(address);
  }

  /** Connects. A server that leaves a trivial call unanswered for `patience` ms counts as lost. */
  static async open(address: Address, patience = 30_000): Promise<Session> {
    const session = new Session(address, patience);
    let answered = false;
    try {
      const { version, serverSessionId } = await session.#ping();
      answered = true;
      if (!(parseInt(version!.text) >= 4)) {
        throw new Error(`it runs Spark ${version!.text}, and Lacuna needs Spark 4`);
      }
      // With this the server refuses to go on after a restart, which would lose the settings.
      session.#serverSessionId = serverSessionId;
      const pairs = Object.entries(SETTINGS).map(([key, value]) => ({ key, value }));
      await session.#call("Config", { operation: { set: { pairs } } }, patience);
      return session;
    } catch (error) {
      const failure = await session.#failure("connect to", error as Error);
      // Any call that reached the server has made a session there.
      if ((error as ServiceError).code === status.UNAVAILABLE && !answered) session.#client.close();
      else await session.close();
      throw failure;
    }
  }

  /** The columns that `relation` gives. */
  async schemaOf(relation: Message): Promise<readonly SparkField[]> {
    const { schema } = await this.#analyze({ schema: { plan: { root: relation } } });
    return schema!.type.struct!.fields;
  }

  /** Spark's physical plan. */
  async explain(relation: Message): Promise<string> {
    const request = { explain: { plan: { root: relation }, mode: EXPLAIN_SIMPLE } };
    return (await this.#analyze(request)).explain!.text;
  }

  /** The whole result of `relation` as Arrow streams, or an error. */
  async execute(relation: Message, { signal, onProgress }: JobOptions = {}): Promise<Batch[]> {
    const operationId = crypto.randomUUID();
    const request = this.#encode("ExecutePlan", { plan: { root: relation }, operationId });
    const failing = new AbortController();
    const stream = (signal: AbortSignal): Promise<Batch[]> =>
      new Promise((resolve, reject) => {
        const batches: Batch[] = [];
        const call = this.#client.makeServerStreamRequest(
          `${SERVICE}ExecutePlan`,
          () => request,
          (bytes) => decodeResponse("ExecutePlan", bytes),
          null,
          metadataOf(this.#address),
        );
        call.on("data", ({ batch, progress }: Responses["ExecutePlan"]) => {
          if (batch) batches.push(batch);
          if (!progress?.stages.length) return;
          const done = progress.stages.reduce((sum, { bytesRead = 0 }) => sum + bytesRead, 0);
          try {
            onProgress?.({ done, unit: "bytes" });
          } catch (error) {
            failing.abort(error);
          }
        });
        // The data may end before the status says why, and the other way round.
        const ended = new Promise((done) => call.on("end", done));
        call.on("error", reject);
        call.on("status", ({ code }) => code === status.OK && ended.then(() => resolve(batches)));
        signal.addEventListener("abort", () => call.cancel());
      });
    const stops = signal ? [signal, failing.signal] : [failing.signal];
    return await this.#watch(stream, stops, (attempts) => this.#interrupt(operationId, attempts));
  }

  /** Stops running queries and frees the session, unless the connection string named it. */
  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort(new TypeError(`Cannot use Spark at ${this.endpoint}: it was closed`));
    await Promise.allSettled(this.#running);
    if (this.#address.sessionId === undefined) {
      // A server that is gone has nothing left to free.
      await this.#call("ReleaseSession", {}, this.#patience / 6).catch(() => {});
    }
    this.#client.close();
  }

  #analyze(request: Message): Promise<Responses["AnalyzePlan"]> {
    return this.#watch((signal) => this.#call("AnalyzePlan", request, Infinity, signal));
  }

  /** Runs a call of any length, until it ends, the caller gives up or the server falls silent. */
  async #watch<T>(
    start: (signal: AbortSignal) => Promise<T>,
    signals: readonly AbortSignal[] = [],
    stopJob?: (attempts: number) => Promise<void>,
  ): Promise<T> {
    const stop = AbortSignal.any([this.#closing.signal, ...signals]);
    stop.throwIfAborted();
    const done = new AbortController();
    const { promise: givenUp, reject } = Promise.withResolvers<never>();
    stop.addEventListener("abort", reject, { signal: done.signal });
    // gRPC's own keep-alive will not do: Spark hangs up on clients that ping it often.
    let missed = 0;
    const beat = (): Promise<unknown> =>
      this.#ping(done.signal).then(
        () => missed = 0,
        (error) => ++missed >= MISSED_HEARTBEATS && reject(error),
      );
    const heartbeat = setInterval(beat, this.#patience / 3);
    const work = Promise.race([start(done.signal), givenUp]).catch(async (error) => {
      const reason = stop.aborted ? stop.reason : await this.#failure("run the query on", error);
      // A job outlives a broken call. Only one that was given up can still be on its way.
      await stopJob?.(stop.aborted ? INTERRUPT_ATTEMPTS : 1);
      throw reason;
    });
    this.#running.add(work);
    try {
      return await work;
    } finally {
      clearInterval(heartbeat);
      done.abort();
      this.#running.delete(work);
    }
  }

  /** It has a connection of its own: the query's may be stuck, and a failure here would rest it. */
  async #interrupt(operationId: string, attempts: number): Promise<void> {
    const request = { type: INTERRUPT_BY_OPERATION, operationId };
    const client = createClient(this.#address);
    // The interruption can overtake the query, and then finds nothing to stop.
    for (let attempt = 0; attempt < attempts; attempt++) {
      if (attempt > 0) await new Promise((resolve) => setTimeout(resolve, 100));
      const answer = await this.#call("Interrupt", request, this.#patience / 6, undefined, client)
        .catch(() => null);
      if (answer === null || answer.interrupted.length > 0) break;
    }
    client.close();
  }

  #ping(signal?: AbortSignal): Promise<Responses["AnalyzePlan"]> {
    return this.#call("AnalyzePlan", { version: {} }, this.#patience, signal);
  }

  async #call<M extends Method>(
    method: M,
    fields: Message,
    timeout: number,
    signal?: AbortSignal,
    client: Client = this.#client,
  ): Promise<Responses[M]> {
    const request = this.#encode(method, fields);
    return await new Promise((resolve, reject) => {
      const call = client.makeUnaryRequest(
        SERVICE + method,
        () => request,
        (bytes) => decodeResponse(method, bytes),
        null,
        metadataOf(this.#address),
        { deadline: Date.now() + timeout },
        (error, response) => error ? reject(error) : resolve(response!),
      );
      signal?.addEventListener("abort", () => call.cancel());
    });
  }

  #encode(method: Method, fields: Message): Buffer {
    const bytes = encodeRequest(method, {
      sessionId: this.#id,
      serverSessionId: this.#serverSessionId,
      user: { userId: this.#address.userId },
      clientType: this.#address.userAgent ?? "lacuna",
      ...fields,
    });
    const { maxMessageBytes = MAX_REQUEST_BYTES } = this.#address;
    if (bytes.length > maxMessageBytes) {
      const [size, limit] = [bytes.length, maxMessageBytes]
        .map((count) => count < 2 ** 20 ? `${count} bytes` : `${Math.ceil(count / 2 ** 20)} MiB`);
      throw new RangeError(
        `Cannot send the query to Spark: with its local frames it takes ${size}, and Spark ` +
          `takes ${limit}. Write them with writeParquet to where the cluster can scan them, or ` +
          "raise grpc_max_message_size if the server allows more",
      );
    }
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The messages of the exception behind `error` and its causes, which a status cuts short. */
  async #causesOf(error: Partial<ServiceError>): Promise<string[]> {
    const [status] = error.metadata?.get("grpc-status-details-bin") ?? [];
    const errorId = status && errorIdOf(status as Uint8Array);
    if (!errorId) return [];
    const { errors } = await this.#call("FetchErrorDetails", { errorId }, this.#patience / 6);
    return errors.map(({ message = "" }) => message);
  }

  /** An error with no cause attached and no token in it, whatever the server echoed. */
  async #failure(action: string, error: Partial<ServiceError>): Promise<Error> {
    const said = describeFailure(error, await this.#causesOf(error).catch(() => []));
    const { token } = this.#address;
    return new Error(
      `Cannot ${action} Spark at ${this.endpoint}: ${
        token ? said.replaceAll(token, "<token>") : said
      }`,
    );
  }
}
