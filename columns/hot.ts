/**
 * Marks a loop over rows, so that V8 cannot inline it. Inlined into a caller that is seldom run, it
 * stays in the middle tier for good, where turning a test into a number takes ten times as long.
 */
export function hot<Loop extends (...args: never[]) => unknown>(loop: Loop): Loop {
  return new Proxy(loop, {});
}
