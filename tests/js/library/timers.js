test("timers run by delay and then by order, each followed by its jobs", async () => {
  const log = [];
  const done = new Promise((resolve) => setTimeout(resolve, 6));
  setTimeout(() => log.push("third"), 3);
  setTimeout((first, second) => queueMicrotask(() => log.push(first + second)), 0, "fir", "st");
  setTimeout(() => log.push("second"), NaN);
  clearTimeout(setTimeout(() => log.push("cleared")));
  queueMicrotask(() => log.push("job"));
  await done;
  assertEqual(log, ["job", "first", "second", "third"]);
});

test("an id still clears its timer as text", async () => {
  const log = [];
  const pending = { [setTimeout(() => log.push("timeout"))]: clearTimeout };
  pending[setInterval(() => log.push("interval"))] = clearInterval;
  for (const id in pending) pending[id](id);
  clearTimeout(`${setTimeout(() => log.push("kept"))}th`);
  await new Promise((resolve) => setTimeout(resolve, 3));
  assertEqual(log, ["kept"]);
});

test("an interval repeats until it clears itself", async () => {
  let count = 0;
  await new Promise((resolve) => {
    const id = setInterval(() => {
      if (++count < 3) return;
      clearInterval(id);
      setTimeout(resolve, 5);
    }, 1);
  });
  assertEqual(count, 3);
});

test("a timer is never early", async () => {
  const start = performance.now();
  await new Promise((resolve) => setTimeout(resolve, 10));
  assert(performance.now() - start >= 9.99);
});

test("a callback must be a function", () => {
  for (const schedule of [setTimeout, setInterval, queueMicrotask]) assertThrows(TypeError, () => schedule("code"));
});
