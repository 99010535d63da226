// Fresh memory costs more than most operators do, so a thread's batches all use the same.

const SIZE = 2 ** 24;
const buffer = new ArrayBuffer(SIZE);
let used = 0, depth = 0;

interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
}

/** An array that holds anything, and lasts until the innermost {@link withScratch} returns. */
export function scratch<T>(Type: ArrayType<T>, length: number): T {
  // An odd number of cache lines keeps vectors of one length out of each other's cache sets.
  const at = used, size = (Math.ceil(length * Type.BYTES_PER_ELEMENT / 64) | 1) * 64;
  if (depth === 0 || size > SIZE / 4 || at + size > SIZE) return new Type(length);
  used += size;
  return new (Type as unknown as new (...view: unknown[]) => T)(buffer, at, length);
}

export function withScratch<T>(work: () => T): T {
  const before = used;
  depth++;
  try {
    return work();
  } finally {
    depth--;
    used = before;
  }
}

/** Changes `value` so that it outlasts the scratch memory that it was made in. */
export function keep<T extends object>(value: T): T {
  replaceArrays(value, (array) => array.buffer === buffer ? array.slice() : array);
  return value;
}

/** Replaces, in place, each typed array under `value`. Frozen objects are plans, and hold none. */
export function replaceArrays(
  value: object,
  replace: (array: Uint8Array) => ArrayBufferView,
  seen: Set<object> = new Set(),
): void {
  if (Object.isFrozen(value) || seen.has(value)) return;
  seen.add(value);
  for (const [key, part] of value instanceof Map ? value : Object.entries(value)) {
    if (ArrayBuffer.isView(part)) {
      const other = replace(part as Uint8Array);
      if (other !== part) (value as Record<string, unknown>)[key] = other;
    } else if (typeof part === "object" && part !== null) replaceArrays(part, replace, seen);
  }
}
