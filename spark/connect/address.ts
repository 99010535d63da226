import { host } from "../../platform/host.ts";

/** What a Spark Connect connection string says. */
export interface Address {
  /** `host:port`, the only part that messages show. */
  readonly endpoint: string;
  readonly tls: boolean;
  readonly token?: string;
  readonly userId?: string;
  readonly userAgent?: string;
  readonly sessionId?: string;
  /** The largest request or response, in bytes. */
  readonly maxMessageBytes?: number;
  /** The other parameters, which travel as headers. */
  readonly headers: ReadonlyMap<string, string>;
}

const FORM = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?(?:\/(;.*)?)?$/i;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/i;

// No message quotes the string, because a mistyped one may hold its token anywhere.
function invalid(state: string): SyntaxError {
  return new SyntaxError(`Cannot read the Spark connection string: ${state}`);
}

/** Reads `sc://host[:port][/;name=value;...]`. */
export function parseAddress(url: string): Address {
  const parts = FORM.exec(url);
  if (parts === null) throw invalid('it is not of the form "sc://host:port/;name=value"');
  const [, host, port = "15002", rest = ""] = parts;
  if (+port < 1 || +port > 65535) throw invalid("its port is not between 1 and 65535");

  const headers = new Map(rest.split(";").filter((text) => text !== "").map(parseParameter));
  const take = (name: string): string | undefined => {
    const value = headers.get(name);
    headers.delete(name);
    return value;
  };
  const ssl = take("use_ssl")?.toLowerCase() ?? "false";
  if (ssl !== "true" && ssl !== "false") throw invalid("use_ssl is neither true nor false");
  const token = take("token");
  if (token === "") throw invalid("its token is empty");
  const size = take("grpc_max_message_size");
  if (size !== undefined && !(/^\d+$/.test(size) && +size > 0 && +size < 2 ** 31)) {
    throw invalid("grpc_max_message_size is not a number of bytes under 2 GiB");
  }
  return {
    endpoint: `${host}:${port}`,
    // As in Spark's own clients, a token never leaves the machine in the clear.
    tls: ssl === "true" || token !== undefined && !LOOPBACK.test(host),
    token,
    userId: take("user_id"),
    userAgent: take("user_agent"),
    sessionId: take("session_id"),
    ...size !== undefined && { maxMessageBytes: +size },
    headers,
  };
}

function parseParameter(text: string): [name: string, value: string] {
  const parts = /^([\w.-]+)=(.*)$/.exec(text);
  if (parts === null) throw invalid("a parameter is not of the form name=value");
  let value: string;
  try {
    value = decodeURIComponent(parts[2]);
  } catch {
    throw invalid("a parameter has a % that starts no escape");
  }
  const name = parts[1].toLowerCase();
  // These two travel inside messages. A header takes nothing but ASCII.
  const isFreeText = name === "user_id" || name === "user_agent";
  if (!isFreeText && /[^ -~]/.test(value)) throw invalid("a parameter is not printable ASCII");
  return [name, value];
}

/** PySpark's default. The server keys a session by user too, so another would join nothing. */
export function defaultUser(): string | undefined {
  return host.variable("SPARK_USER") ?? host.variable("USER");
}
