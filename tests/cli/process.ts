import { fileURLToPath } from "node:url";

/** The path of a file of the checkout. */
export function checkoutPath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Deno's arguments to run a script of the checkout from any folder. */
export function scriptArguments(script: string, permissions: string[]): string[] {
  const config = checkoutPath("deno.json");
  return [
    "run",
    "--quiet",
    "--no-prompt",
    "--config",
    config,
    ...permissions,
    checkoutPath(script),
  ];
}

export function start(program: string, args: string[], options?: Deno.CommandOptions) {
  const pipes = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
  return new Deno.Command(program, { args, env: { NO_COLOR: "1" }, ...pipes, ...options }).spawn();
}

export async function finish(child: Deno.ChildProcess) {
  const { code, stdout, stderr } = await child.output();
  return { code, out: new TextDecoder().decode(stdout), err: new TextDecoder().decode(stderr) };
}

/** The cells of the rows of each printed table, where no cell holds a space. */
export function tablesIn(output: string): string[][][] {
  return output.split(/^[─ ]*─\n/m).slice(1).map((body) =>
    body.split(/^(?:DataFrame|The )/m)[0].trimEnd().split("\n").map((line) =>
      line.trim().split(/ +/)
    )
  );
}

/** A folder that is removed at the end of a `using` block. */
export function scratchFolder() {
  const path = Deno.makeTempDirSync();
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
