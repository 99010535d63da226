import process from "node:process";
import { chromium } from "playwright-core";

/** Starts the Chromium that CHROMIUM names, with a software adapter or with no WebGPU. */
export function launch({ webgpu }) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    // Chromium refuses its sandbox to root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: webgpu
      ? ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
      : ["--disable-gpu"],
  });
}
