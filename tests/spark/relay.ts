/** A TCP relay on loopback in front of a real server, to count, cut or stall what it sends. */
export class Relay implements AsyncDisposable {
  /** The bytes that have gone from the server to its clients. */
  received = 0;
  /** What happens once `received` passes `after`. */
  fault?: { readonly after: number; readonly kind: "cut" | "stall" };
  readonly #target: URL;
  readonly #listener: Deno.Listener<Deno.Conn, Deno.NetAddr>;
  readonly #open = new Set<Deno.Conn>();
  readonly #served: Promise<unknown>;

  /** With a certificate it takes TLS, as the proxy in front of a secured cluster does. */
  constructor(url: string, tls?: { cert: string; key: string }) {
    const address = { hostname: "127.0.0.1", port: 0 };
    this.#target = new URL(url);
    this.#listener = tls
      ? Deno.listenTls({ ...address, ...tls, alpnProtocols: ["h2"] })
      : Deno.listen(address);
    this.#served = Array.fromAsync(this.#listener, (client) => [this.#serve(client)])
      .then((work) => Promise.allSettled(work.flat()));
  }

  /** The server's connection string, through the relay. */
  get url(): string {
    return `sc://127.0.0.1:${this.#listener.addr.port}${this.#target.pathname}`;
  }

  async #serve(client: Deno.Conn): Promise<void> {
    this.#open.add(client);
    const server = await Deno.connect({
      hostname: this.#target.hostname,
      port: +this.#target.port,
    });
    server.setNoDelay();
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, onward) => {
        this.received += chunk.length;
        if (this.fault === undefined || this.received <= this.fault.after) onward.enqueue(chunk);
        else if (this.fault.kind === "cut") onward.terminate();
      },
    });
    await Promise.allSettled([
      client.readable.pipeTo(server.writable),
      server.readable.pipeThrough(watcher).pipeTo(client.writable),
    ]);
    this.#open.delete(client);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#listener.close();
    for (const client of this.#open) {
      try {
        client.close();
      } catch { /* One direction has closed it already. */ }
    }
    await this.#served;
  }
}
