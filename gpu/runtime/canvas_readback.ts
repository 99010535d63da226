/**
 * A quick readback for releases of Deno that have not been checked for the fast one. Deno makes a
 * bitmap of a canvas without the sleep that `mapAsync` has, so bytes cross as the pixels of one.
 *
 * Every call to WebGPU is as the specification allows. Only the way to a bitmap's bytes is Deno's
 * own, and a release that drops or changes it fails `canvasReadback`'s trial with no harm done.
 */

import { powerOfTwoAbove } from "./memory.ts";
import type { BlockingReadback } from "./readback.ts";

const PIXELS = Symbol.for("Deno_bitmapData");
const LEAST_BYTES = 2 ** 10, MOST_WIDTH = 2048;

/** The canvas is read whole, so there is one for each power of two. */
function canvasOf(device: GPUDevice, size: number): BlockingReadback {
  const width = Math.min(size / 4, MOST_WIDTH), height = size / 4 / width;
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC;
  // An opaque canvas would lose every fourth byte.
  context.configure({ device, format: "rgba8unorm", usage, alphaMode: "premultiplied" });
  const buffer = device.createBuffer({
    size,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC,
  });
  return (bytes, submit) => {
    submit(buffer);
    const encoder = device.createCommandEncoder(), texture = context.getCurrentTexture();
    encoder.copyBufferToTexture({ buffer, bytesPerRow: 4 * width }, { texture }, [width, height]);
    device.queue.submit([encoder.finish()]);
    const bitmap = canvas.transferToImageBitmap();
    const pixels: Uint8Array<ArrayBuffer> = Reflect.get(bitmap, PIXELS).call(bitmap);
    bitmap.close();
    return pixels.buffer.transfer(bytes);
  };
}

/** Gives nothing unless bytes of every value come back unchanged, in each place of a pixel. */
export async function canvasReadback(device: GPUDevice): Promise<BlockingReadback | undefined> {
  const canvases = new Map<number, BlockingReadback>();
  const read: BlockingReadback = (bytes, submit) => {
    const size = Math.max(powerOfTwoAbove(bytes), LEAST_BYTES);
    if (!canvases.has(size)) canvases.set(size, canvasOf(device, size));
    return canvases.get(size)!(bytes, submit);
  };
  const comesBack = (step: number): boolean => {
    const sent = Uint8Array.from({ length: LEAST_BYTES }, (_, i) => (i >> 2) * step + 64 * i);
    const back = new Uint8Array(read(sent.length, (to) => device.queue.writeBuffer(to, 0, sent)));
    return sent.every((byte, i) => back[i] === byte);
  };
  let works = false;
  device.pushErrorScope("validation");
  try {
    works = comesBack(1) && comesBack(3);
  } catch {
    // This release has no canvas, or keeps a bitmap's bytes to itself.
  }
  return !await device.popErrorScope() && works ? read : undefined;
}
