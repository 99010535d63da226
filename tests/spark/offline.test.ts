import { deepStrictEqual, equal, ok, rejects, throws } from "node:assert";
import { spark } from "../../mod.ts";
import { parseAddress } from "../../spark/connect/address.ts";
import { Unsupported } from "../../spark/lower/context.ts";
import { translatePattern, translateReplacement } from "../../spark/pattern/translate.ts";

// What needs no server. scripts/spark-test runs the rest.

Deno.test("connection strings", () => {
  deepStrictEqual(parseAddress("sc://[::1]:443/;use_ssl=TRUE;token=a%3Bb=;user_id=u;X-Id=7"), {
    endpoint: "[::1]:443",
    tls: true,
    token: "a;b=",
    userId: "u",
    userAgent: undefined,
    sessionId: undefined,
    headers: new Map([["x-id", "7"]]),
  });
  equal(parseAddress("sc://spark.example").endpoint, "spark.example:15002");
});

Deno.test("a token leaves the machine only under TLS", () => {
  const hosts = ["spark.example", "127.0.0.1.example", "localhost", "127.0.0.1"];
  const secured = hosts.map((host) => parseAddress(`sc://${host}/;token=t;use_ssl=false`).tls);
  deepStrictEqual(secured, [true, true, false, false]);
});

Deno.test("a mistyped connection string is refused without its token", () => {
  const rests = [
    ";token=s3cret",
    "/token=s3cret",
    "/;s3cret",
    "/;token=s3cret%",
    "/;token=s3cret%0A",
  ]
    .concat("/;use_ssl=s3cret", ":99999/;token=s3cret", "/;token=");
  for (const url of [...rests.map((rest) => `sc://host${rest}`), "https://s3cret@host"]) {
    throws(
      () => parseAddress(url),
      (error) => error instanceof SyntaxError && !Deno.inspect(error).includes("s3cret"),
      url,
    );
  }
});

Deno.test("a port where Spark does not listen is an error", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.accept().then((connection) => connection.close(), () => {});
  await rejects(spark(`sc://127.0.0.1:${listener.addr.port}/;token=s3cret`), (error: Error) => {
    ok(/^Cannot connect to Spark at 127\S*: the connection failed/.test(error.message), error);
    return !Deno.inspect(error).includes("s3cret");
  });
});

Deno.test("regular expressions that Java would read otherwise are refused", () => {
  for (const pattern of [/(a)?\1/, /(?<=a+)b/, /[\w--a]/v, /\p{Emoji}/u, /(?i:a)/u, /\ud800/]) {
    throws(() => translatePattern(pattern, "presence"), Unsupported, `${pattern}`);
  }
  throws(() => translatePattern(/(|a)*/, "extent"), Unsupported);
  throws(() => translatePattern(/(?:(a)|b)+/, "groups"), Unsupported);
  throws(() => translateReplacement("$`", /a/), Unsupported);
});
