/** Work goes on for this long before timers, which may cancel it, get a turn. */
const TURN_MILLISECONDS = 10;
let lastTurn = 0;

export async function yieldToTimers(signal?: AbortSignal): Promise<void> {
  if (performance.now() - lastTurn > TURN_MILLISECONDS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastTurn = performance.now();
  }
  signal?.throwIfAborted();
}
