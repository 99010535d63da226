import { deepStrictEqual, equal } from "node:assert/strict";
import deno from "../deno.json" with { type: "json" };
import npm from "../package.json" with { type: "json" };

Deno.test("package.json and deno.json describe one package", () => {
  equal(`${npm.name}@${npm.version}`, `${deno.name}@${deno.version}`);
  deepStrictEqual(Object.keys(npm.exports), Object.keys(deno.exports));
  // Only Node needs the one, and only the tests import the other.
  const { "temporal-polyfill": _, ...dependencies } = npm.dependencies;
  deepStrictEqual(
    Object.entries(dependencies).map(([name, range]) => `npm:${name}@${range}`),
    Object.values(deno.imports).filter((name) => /^npm:(?!zod@)/.test(name)),
  );
});
