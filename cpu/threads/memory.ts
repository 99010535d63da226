import { replaceArrays } from "../scratch.ts";

export interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBufferLike): T;
}

// The collector does not count shared memory, and would let dead columns pile up. An ordinary
// buffer of the same size makes it count, and costs nothing while it is never touched.
const ballast = new WeakMap<ArrayBufferLike, ArrayBuffer>();
const blanks = new WeakSet<ArrayBufferView>(), asked = new WeakSet<ArrayBufferView>();
const copies = new WeakMap<ArrayBufferView, ArrayBufferView>();
let allocated = 0;

/** The bytes of shared memory made so far, by which workers know when to collect theirs. */
export function sharedBytes(): number {
  return allocated;
}

export function sharedArray<T>(Type: ArrayType<T>, length: number): T {
  const buffer = new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT);
  ballast.set(buffer, new ArrayBuffer(buffer.byteLength));
  allocated += buffer.byteLength;
  return new Type(buffer);
}

/** Room for what a job writes. Sharing the job's arguments replaces it, so read it from them. */
export function blank<T extends ArrayBufferView>(
  Type: new (length: number) => T,
  length: number,
): T {
  const array = new Type(length);
  blanks.add(array);
  return array;
}

/** Notes that a job has written to the blank arrays among its arguments. */
export function markWritten(args: object): void {
  replaceArrays(args, (array) => (blanks.delete(array), array));
}

/** How many bytes {@link share} would copy: of arrays first asked about now, and of the others. */
export function unsharedBytes(args: object): [fresh: number, again: number] {
  const arrays = new Set<ArrayBufferView>(), bytes: [number, number] = [0, 0];
  replaceArrays(args, (array) => (arrays.add(array), array));
  for (const array of arrays) {
    if (!(array.buffer instanceof ArrayBuffer) || blanks.has(array) || copies.has(array)) continue;
    bytes[+asked.has(array)] += array.byteLength;
    asked.add(array);
  }
  return bytes;
}

/** Moves every array under `args` to shared memory. A column then stays there for later queries. */
export function share(args: object): void {
  replaceArrays(args, (array) => {
    if (!(array.buffer instanceof ArrayBuffer)) return array;
    if (!copies.has(array)) {
      const copy = sharedArray(array.constructor as unknown as ArrayType<Uint8Array>, array.length);
      if (!blanks.has(array)) copy.set(array);
      copies.set(array, copy);
    }
    return copies.get(array)!;
  });
}
