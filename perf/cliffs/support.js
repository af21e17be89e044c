/* exported fastest, hold */
// Loaded before each case: times a piece of work, and holds a ratio of two times to a limit.
function fastest(work) {
  let best = Infinity;
  for (let run = 0; run < 9; run++) {
    const start = performance.now();
    globalThis.sink = work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}
function hold(name, ratio, limit) {
  (globalThis.print ?? console.log)(`${name}: ${ratio.toFixed(2)}x, limit ${limit}x`);
  if (!(ratio <= limit)) throw new Error(`${name} is over its limit`);
}
