test("a stack disposes in reverse, and chains the errors", () => {
  const stack = new DisposableStack();
  const log = [];
  stack.defer(() => { throw "oldest"; });
  stack.adopt("adopted", (value) => log.push(value));
  stack.use({ [Symbol.dispose]() { log.push("used"); throw "newest"; } });
  try {
    stack.dispose();
  } catch (error) {
    log.push(error.constructor, error.error, error.suppressed);
  }
  assertEqual(log, ["used", "adopted", SuppressedError, "oldest", "newest"]);
  assertThrows(ReferenceError, () => stack.use(null), "already been disposed");
});

test("an async stack waits for async methods only", async () => {
  const stack = new AsyncDisposableStack();
  const log = [];
  stack.use({ [Symbol.dispose]() { log.push("sync"); return new Promise(() => {}); } });
  stack.defer(async () => { await 0; await 0; log.push("async"); });
  await stack.move().disposeAsync();
  assertEqual(log, ["async", "sync"]);
  assert(stack.disposed, "a moved stack is disposed");
});
