import { deepStrictEqual, rejects } from "node:assert/strict";
import { readParquet } from "../../mod.ts";
import { unpacked } from "./files_support.ts";

// Spark stores times in 96 bits, which neither DuckDB nor Polars writes. These two files hold the
// values below, written by pyarrow with use_deprecated_int96_timestamps.
const FAR_TIMES = [
  "H4sIAAAAAAACAwtwDDIUZRE1EDXxAVIMQgwMEjEM20OuJDEzMOj8C2SAgSAXKQZRBlEhUTEdUTZRASBmkwEKcyowAUlm",
  "VkZmJhJMERGVQDGFS4UZZIoaA9gYSR9TBgm24uSM1NxEURYGUTZVJgnGEgZTIFksygTni7FJykjqqDHIiLJJmjKwCUgC",
  "BUWZxNjEWhjFehjVItQ4NHVAjgFpYQDaxcRgo8kmqcbEArQKSZcGYzFUXxujWB+j2hNGtSmM2HSaMYC1inUB1apxiM1i",
  "YtBQKEgsKixNLdFNLijQTSwqyi9XKEstKs7Mz1MwMtUz0DOQ1AF6D+TDa0AcAAxqAEnpo9dvAQAA",
];
const NANOSECONDS_1001 = [
  "H4sIAAAAAAACA0WQ3UrDQBCFJ2tZKvSiFGbZhb3ITQOFtEYlIKLgbKk/1GINFPEylBAFtWka7Uv4EL6eb+FuUuq5mBnO",
  "zvkWZk7JMbZQor5HhtAD6IS/B1Dr+7IPCNhDEdq3LnLk2tqHPrOVeR4DbKkwBsk3y5fsPUVr8D6TXgWCKa10ABq5ioF3",
  "lTWRCSbeRBVcBe1BaD8FFwALZnAx4CoAx7UbLGiLCpSWHUqSh6fzhi5/vCOnU3J6pEZToi2ZnK6JchrntWcM0cwNY6K7",
  "2vjvVhNXFrtp4XI2f+s4NdfsyDSZ1psm34donzcR0bPj37jeaEYg/SIt159ZNVwWxTAty9XW/8rKzevqwz+JR9EoUtqd",
  "8MwDmNvL/wEsRau8fgEAAA==",
];

Deno.test("96-bit times beyond the range of nanoseconds read rightly", async () => {
  const times = [new Date("9999-12-31T01:02:03.004Z"), null, new Date("0001-01-01")];
  const frame = await readParquet(unpacked(FAR_TIMES));
  deepStrictEqual(frame.toRows(), times.map((t) => ({ t, s: { t } })));
});

Deno.test("96-bit times lose their nanoseconds only on request", async () => {
  await rejects(readParquet(unpacked(NANOSECONDS_1001)), /"t".*nanoseconds/);
  const frame = await readParquet(unpacked(NANOSECONDS_1001), { types: { t: "timestamp" } });
  deepStrictEqual(frame.toRows(), [{ t: new Date(0) }]);
});
