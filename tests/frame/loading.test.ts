import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const ROOT = new URL("../../", import.meta.url);

async function deno(...args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd: fileURLToPath(ROOT),
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

interface Module {
  specifier: string;
  dependencies?: { code?: { specifier: string }; isDynamic?: boolean }[];
}

/** The files that load with `roots`. */
async function loadedWith(...roots: string[]): Promise<string[]> {
  const { modules }: { modules: Module[] } = JSON.parse(await deno("info", "--json", "mod.ts"));
  const loaded = new Set(roots.map((root) => new URL(root, ROOT).href));
  for (const specifier of loaded) {
    const { dependencies = [] } = modules.find((module) => module.specifier === specifier) ?? {};
    for (const { code, isDynamic } of dependencies) {
      if (code && !isDynamic) loaded.add(code.specifier);
    }
  }
  return Array.from(loaded, (specifier) => specifier.replace(ROOT.href, ""));
}

Deno.test("importing the library loads no engine or file format, and one small package", async () => {
  const paths = await loadedWith("mod.ts");
  assert.ok(paths.includes("plan/verbs/join.ts"));
  const others = paths.filter((path) =>
    !/^(mod.ts|frame\/|plan\/|columns\/|platform\/(lazy|host))/.test(path)
  );
  assert.deepEqual(others, []);
});

Deno.test("running a query loads no operator's semantics until a plan needs it", async () => {
  const paths = await loadedWith("frame/execute.ts");
  assert.ok(paths.includes("plan/optimise.ts"));
  assert.deepEqual(paths.filter((path) => /semantics\/mod|pattern\/|push_filters/.test(path)), []);
});

Deno.test("a small query needs only --allow-read, and never asks for an adapter", async () => {
  const script = await Deno.makeTempFile({ suffix: ".ts" });
  try {
    await Deno.writeTextFile(
      script,
      `Object.defineProperty(navigator, "gpu", { get: () => Deno.exit(3) });
      const { fromColumns } = await import("lacuna");
      console.log(await fromColumns({ x: [3, 1, null] }).sort("x").describe().collect());`,
    );
    assert.match(
      await deno("run", "--allow-read", "--config", "deno.json", script),
      /\nx +i32 +2 +1 +2 +2 /,
    );
  } finally {
    await Deno.remove(script);
  }
});
