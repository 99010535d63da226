import { count, fromColumns, type Gpu, gpu } from "../mod.ts";
import { host } from "../platform/host.ts";
import { terminal } from "../platform/terminal.ts";
import { print } from "./terminal.ts";

const DRIVER_ADVICE: Partial<Record<string, string>> = {
  linux: `To get a GPU working, install the Vulkan loader and the card's Vulkan driver.
  AMD, Intel, or a software adapter:  apt-get install libvulkan1 mesa-vulkan-drivers
  NVIDIA:                             NVIDIA's own driver, with libvulkan1 and libegl1
  NVIDIA in a container:              also NVIDIA_DRIVER_CAPABILITIES=graphics,utility
\`vulkaninfo --summary\` (from vulkan-tools) must list the card.`,
  darwin: "WebGPU reaches the GPU through Metal, which a virtual machine may lack.",
  windows: "To get a GPU working, install the card's driver, with Direct3D 12 or Vulkan.",
};

/** Whether the device gives a known answer, which a driver that rewrites floats would miss. */
async function computesRight(engine: Gpu): Promise<boolean> {
  const [{ n, total }] = await fromColumns({ x: [1e100, 0.1, null, -1e100, 0.2] })
    .filter((c) => c.x.add(1e17).sub(1e17).ne(0.1))
    .aggregate((c) => ({ n: count(), total: c.x.sum() }))
    .collect({ engine });
  return n === 4 && total === 0.1 + 0.2;
}

const READBACKS: Record<Gpu["info"]["readback"], string> = {
  fast: "fast",
  canvas: "canvas, since the fast one has not been checked on this release of Deno",
  standard: "standard",
};

/** The median time to bring one number to the host. */
async function readbackMs(engine: Gpu): Promise<number> {
  using held = await fromColumns({ x: [0.5] }).toGpu({ engine }), column = held.column("x");
  const times: number[] = [];
  while (times.length < 21) {
    const start = performance.now();
    await column.toHost();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[10];
}

function printRows(rows: readonly (readonly [string, string])[]): Promise<void> {
  const width = Math.max(...rows.map(([label]) => label.length));
  return print(rows.map(([label, value]) => `${label.padEnd(width)}  ${value}`).join("\n"));
}

/** Prints what Lacuna finds of a GPU, and how to get one. Throws if no adapter works. */
export async function doctor(): Promise<void> {
  const advice = DRIVER_ADVICE[host.os] ?? "Install the card's Vulkan driver.";
  await print(`${terminal.runtime}\n`);
  using engine = await gpu().catch(async (cause: Error) => {
    await print(`No GPU could be opened, so queries run on the CPU.\n${advice}\n`);
    // The library's own advice is to run this command.
    throw new Error(cause.message.split(". ")[0], { cause });
  });
  const { adapter, software, profile, features, readback, limits } = engine.info;
  await printRows([
    ["Adapter", `${adapter} (${software ? "software" : "hardware"})`],
    ["Profile", profile],
    ["Features", features.join(", ") || "core WebGPU alone"],
    ["Readback", READBACKS[readback]],
    ["Its cost", `${(await readbackMs(engine)).toFixed(2)} ms, once or a few times in a query`],
  ]);
  await print("\nLimits");
  await printRows(
    Object.entries(limits).map(([name, limit]) => [`  ${name}`, limit.toLocaleString("en-US")]),
  );
  if (!await computesRight(engine)) {
    throw new Error(`Cannot trust ${adapter}: it gave a wrong answer to a test query`);
  }
  await print("\nA test query gave the right answer.");
  if (software) {
    await print(`This adapter runs on the CPU, so "auto" prefers the CPU engine.\n${advice}`);
  }
}
