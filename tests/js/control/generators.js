test("a generator keeps its variables, and receives values", () => {
  function* sums(total) {
    for (;;) total += yield total;
  }
  const generator = sums(0.5);
  generator.next();
  let last;
  for (let i = 0; i < 100; i++) last = generator.next(i).value;
  assertEqual(last, 4950.5);
});

test("`return` runs `finally`, which may yield", () => {
  const generator = (function* () {
    try { yield 1; } finally { yield 2; }
  })();
  generator.next();
  assertEqual(generator.return(7), { value: 2, done: false });
  assertEqual(generator.next(), { value: 7, done: true });
});

test("yield* passes values both ways, and gives the delegate's return value", () => {
  function* inner() { return (yield 1) * 2; }
  function* outer() { yield yield* inner(); yield yield* [8]; }
  const generator = outer();
  assertEqual([generator.next().value, generator.next(21).value, ...generator], [1, 42, 8, undefined]);
});

test("yield* passes a delegate's result object on untouched", () => {
  let reads = 0;
  const result = { done: false, get value() { return ++reads; } };
  function* outer() { yield* { [Symbol.iterator]: () => ({ next: () => result }) }; }
  assert(outer().next() === result, "the result was copied");
  assertEqual(reads, 0);
  const [first, second] = outer();
  assertEqual([first, second], [1, 2]);
});

test("yield* calls a generator's own `next`", () => {
  const inner = (function* () { yield "original"; })();
  inner.next = () => ({ done: true, value: "replaced" });
  assertEqual((function* () { return yield* inner; })().next().value, "replaced");
});

test("a delegate's error is thrown at the yield*", () => {
  function* failing() { throw new RangeError("inner"); }
  function* outer() {
    try { yield* failing(); } catch (error) { yield error.message; }
  }
  assertEqual([...outer()], ["inner"]);
});

test("a generator cannot resume itself", () => {
  const direct = (function* () { direct.next(); })();
  assertThrows(TypeError, () => direct.next(), "Generator is already running");
  const delegating = (function* () { yield* delegating; })();
  assertThrows(TypeError, () => delegating.next(), "Generator is already running");
  assertEqual(delegating.next(), { value: undefined, done: true });
});

test("an async generator answers queued requests in order", async () => {
  const generator = (async function* () {
    try { yield await 1; yield Promise.resolve(2); } finally { await 0; }
  })();
  const results = await Promise.all([generator.next(), generator.next(), generator.return(Promise.resolve(3)), generator.next()]);
  assertEqual(results.map(({ value, done }) => [value, done]), [[1, false], [2, false], [3, true], [undefined, true]]);
});

test("an async yield* takes sync and async delegates", async () => {
  async function* inner() { yield 1; return 2; }
  async function* outer() { yield yield* inner(); yield* [Promise.resolve(3)]; }
  assertEqual(await Array.fromAsync(outer(), async (n) => n * 10), [10, 20, 30]);
});

test("`for await` closes a sync iterator whose item is rejected", async () => {
  const log = [];
  function* items() {
    try { yield Promise.reject("bad"); } finally { log.push("closed"); }
  }
  try {
    for await (const item of items()) log.push(item);
  } catch (error) {
    log.push(error);
  }
  assertEqual(log, ["closed", "bad"]);
});
