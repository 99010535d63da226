import { host } from "../../platform/host.ts";
import { replaceArrays } from "../scratch.ts";

export interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBufferLike): T;
}

// The collector does not count shared memory, and would let dead columns pile up. An ordinary
// buffer of the same size makes it count, and costs nothing while it is never touched.
const ballast = new WeakMap<ArrayBufferLike, ArrayBuffer | undefined>();
/** The allocator would clear a smaller buffer, where it maps this one untouched. */
const LEAST_BALLAST = 2 ** 25 + 2 ** 20, MOST_BALLAST = 2 ** 30;
/** Each ballast has every thread collect while the others wait, so more cores take it more seldom. */
const BALLAST_PER_CORE = 2 ** 24;
/** The length that each blank array is to have. */
const blanks = new WeakMap<ArrayBufferView, number>(), asked = new WeakSet<ArrayBufferView>();
const copies = new WeakMap<ArrayBufferView, ArrayBufferView>();
let allocated = 0, counted = 0;

/** Ballast for the shared memory that this thread has yet to count, when `total` has been made. */
export function ballastFor(total: number): ArrayBuffer | undefined {
  const fresh = total - counted;
  if (fresh < LEAST_BALLAST || fresh < BALLAST_PER_CORE * host.cores()) return undefined;
  counted = total;
  return new ArrayBuffer(Math.min(MOST_BALLAST, fresh));
}

/** The bytes of shared memory made so far, by which workers know when to collect theirs. */
export function sharedBytes(): number {
  return allocated;
}

export function sharedArray<T>(Type: ArrayType<T>, length: number): T {
  const buffer = new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT);
  ballast.set(buffer, ballastFor(allocated += buffer.byteLength));
  return new Type(buffer);
}

/** Room for what a job writes. The job's start replaces it, so read it from the arguments. */
export function blank<T extends ArrayBufferView>(
  Type: new (length: number) => T,
  length: number,
): T {
  const array = new Type(0);
  blanks.set(array, length);
  return array;
}

/** Gives memory to the blank arrays under `args`, for a job that no worker shares. */
export function fillBlanks(args: object): void {
  replaceArrays(args, (array) => {
    const Type = array.constructor as Uint8ArrayConstructor;
    return blanks.has(array) ? new Type(blanks.get(array)!) : array;
  });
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
      const Type = array.constructor as unknown as ArrayType<Uint8Array>;
      const copy = sharedArray(Type, blanks.get(array) ?? array.length);
      copy.set(array);
      copies.set(array, copy);
    }
    return copies.get(array)!;
  });
}
