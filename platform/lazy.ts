/** Calls `load` on first use and keeps its result. A failure is not kept. */
export function lazy<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    result ??= load().catch((error) => {
      result = undefined;
      throw error;
    });
}
