// One loop, which starts in the interpreter and moves up twice without stopping. Each line shows the speed of
// another stretch of it. To see the engine's side, run this with --trace=tier.
function countPrimes(limit) {
  let count = 0;
  let mark = 30;
  let steps = 0;
  let start = performance.now();
  for (let number = 2; number <= limit; number++) {
    let divisor = 2;
    while (divisor * divisor <= number && number % divisor !== 0) divisor++;
    if (divisor * divisor > number) count++;
    steps += divisor;
    if (number < mark) continue;
    const pace = ((performance.now() - start) * 1e6) / steps;
    print(`${String(count).padStart(6)} primes up to ${String(number).padEnd(7)} ${pace.toFixed(1).padStart(6)} ns a step`);
    mark *= 10;
    steps = 0;
    start = performance.now();
  }
}

countPrimes(3e6);
