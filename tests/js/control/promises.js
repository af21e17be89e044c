// Logs 1, 2, 3... in successive jobs, so that the place of another entry shows how many jobs it took.
async function tick(log, count) {
  for (let i = 1; i <= count; i++) {
    await undefined;
    log.push(i);
  }
}

const reasonOf = (promise) => promise.then(() => assert(false, "the promise was fulfilled"), (reason) => reason);

test("reactions run in the order in which they were added", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const log = [];
  promise.then(() => log.push("then"));
  (async () => { await promise; log.push("await"); })();
  promise.finally(() => log.push("finally"));
  resolve();
  await promise;
  assertEqual(log, ["then", "await", "finally"]);
});

test("adopting a promise takes two extra jobs, plain or not", async () => {
  const decorated = Object.assign(Promise.resolve(), { extra: 1 });
  for (const inner of [Promise.resolve(), decorated]) {
    const log = [];
    new Promise((resolve) => resolve(inner)).then(() => log.push("adopted"));
    await tick(log, 3);
    assertEqual(log, [1, 2, "adopted", 3]);
  }
});

test("each pair of resolving functions works once", async () => {
  let outer;
  const promise = new Promise((resolve) => {
    outer = resolve;
    resolve({
      then(first, rejectFirst) {
        outer("stale");
        first({ then(second) { first("stale"); rejectFirst("stale"); second("fresh"); second("late"); } });
        throw "ignored";
      },
    });
  });
  assertEqual(await promise, "fresh");
});

test("a promise cannot be resolved with itself", async () => {
  const promise = Promise.resolve().then(() => promise);
  assertEqual((await reasonOf(promise)).message, "Chaining cycle detected for promise #<Promise>");
});

test("a chain of promises does not use the stack", async () => {
  let promise = Promise.resolve(0);
  for (let i = 0; i < 300; i++) promise = promise.then((n) => n + 1);
  assertEqual(await promise, 300);
});

test("combinators take plain promises, thenables and values together", async () => {
  const twice = { then(resolve) { resolve(2); resolve(9); } };
  assertEqual(await Promise.all([Promise.resolve(1), twice, 3]), [1, 2, 3]);
  assertEqual(await Promise.allSettled([1, Promise.reject(2)]),
              [{ status: "fulfilled", value: 1 }, { status: "rejected", reason: 2 }]);
  assertEqual(await Promise.race([new Promise(() => {}), 4]), 4);
  assertEqual(await Promise.any([Promise.reject(1), 5]), 5);
  assertEqual((await reasonOf(Promise.any([Promise.reject(1), Promise.reject(2)]))).errors, [1, 2]);
});

test("a late element function leaves the finished array alone", async () => {
  let fulfill;
  const element = Object.assign(Promise.resolve(), { then(resolve) { (fulfill = resolve)("first"); } });
  const results = await Promise.all([element]);
  results[0] = results;
  fulfill("second");
  assert(results[0] === results, "the result was overwritten");
});

test("misuse has clear messages", () => {
  assertThrows(TypeError, () => new Promise(1), "Promise resolver 1 is not a function");
  assertThrows(TypeError, () => Promise(() => {}), "without 'new'");
});

test("a replaced `then` is seen by adoption, `catch` and the combinators, but not by `await`", async () => {
  const then = Promise.prototype.then;
  const inner = Promise.resolve();
  let calls = 0;
  Promise.prototype.then = function (...handlers) {
    if (this === inner) calls++;
    return then.apply(this, handlers);
  };
  try {
    await inner;
    assertEqual(calls, 0);
    await new Promise((resolve) => resolve(inner));
    await inner.catch(() => {});
    await Promise.all([inner]);
    assertEqual(calls, 3);
  } finally {
    Promise.prototype.then = then;
  }
});
