const nextTask = () => new Promise((resolve) => setImmediate(resolve));

test("listeners run in order, once each, with those that capture first", () => {
  const target = new EventTarget();
  const log = [];
  const plain = function (event) {
    log.push([this === target, event.currentTarget === target, event.eventPhase, event.detail]);
    target.removeEventListener("a", removed);
    target.addEventListener("a", () => log.push("added"), { once: true });
  };
  const removed = () => log.push("removed");
  for (const listener of [plain, plain, removed, null]) target.addEventListener("a", listener);
  target.addEventListener("a", { handleEvent: () => log.push("captured") }, { capture: true, once: true });
  const event = new CustomEvent("a", { detail: 1 });
  assert(target.dispatchEvent(event));
  assertEqual([event.target, event.currentTarget, event.isTrusted], [target, null, false]);
  target.removeEventListener("a", plain);
  target.dispatchEvent(event);
  assertEqual(log, ["captured", [true, true, 2, 1], "added"]);
});

test("an event can be canceled and stopped", () => {
  const dispatch = (options, ...listeners) => {
    const target = new EventTarget();
    for (const listener of listeners) target.addEventListener("a", listener, options);
    return target.dispatchEvent(new Event("a", options));
  };
  const prevent = (event) => event.preventDefault();
  assertEqual([{ cancelable: true }, {}, { cancelable: true, passive: true }].map((each) => dispatch(each, prevent)), [false, true, true]);
  assert(dispatch({ cancelable: true }, (event) => event.stopImmediatePropagation(), prevent));
  let error;
  dispatch({}, (event) => (error = assertThrows(DOMException, () => event.target.dispatchEvent(event))));
  assertEqual(error.name, "InvalidStateError");
  assertThrows(TypeError, () => new EventTarget().dispatchEvent({ type: "a" }));
});

test("aborting marks every signal before it tells any", () => {
  const controller = new AbortController();
  const any = AbortSignal.any([AbortSignal.any([controller.signal])]);
  const target = new EventTarget();
  const log = [];
  target.addEventListener("a", () => log.push("not removed"), { signal: any });
  any.onabort = () => log.push("replaced");
  any.onabort = (event) => log.push(event.isTrusted);
  controller.signal.addEventListener("abort", () => log.push(any.aborted));
  controller.abort();
  controller.abort("again");
  target.dispatchEvent(new Event("a"));
  assertEqual(log, [true, true]);
  assertEqual(assertThrows(DOMException, () => any.throwIfAborted()).name, "AbortError");
  assertEqual(AbortSignal.any([AbortSignal.abort(0)]).reason, 0);
  assertThrows(TypeError, () => new AbortSignal());
});

test("a signal times out, but does not keep the shell waiting", async () => {
  const [short, long] = [1, 1e9].map((time) => AbortSignal.timeout(time));
  await new Promise((resolve) => setTimeout(resolve, 2));
  assertEqual([short.reason.name, long.aborted], ["TimeoutError", false]);
  assertThrows(TypeError, () => AbortSignal.timeout(-1));
});

test("a DOMException is an error with a code", () => {
  const error = new DOMException("gone", "NotFoundError");
  assert(error instanceof Error && Error.isError(error) && error.stack.startsWith("NotFoundError: gone\n"));
  assertEqual([error.code, DOMException.NOT_FOUND_ERR, new DOMException().code, `${new DOMException()}`], [8, 8, 0, "Error"]);
  const copy = structuredClone(error);
  assertEqual([copy instanceof DOMException, copy.name, copy.message], [true, "NotFoundError", "gone"]);
  assertThrows(DOMException, () => atob("?"));
});

test("messages are cloned, and wait until their port is started", async () => {
  const { port1, port2 } = new MessageChannel();
  const log = [];
  const sent = { n: 1 };
  const buffer = new ArrayBuffer(2);
  port2.addEventListener("message", (event) => log.push(event.data));
  port1.postMessage(sent);
  sent.n++;
  port1.postMessage(undefined, { transfer: [buffer] });
  port1.close();
  port1.postMessage("too late");
  await nextTask();
  assertEqual([log, buffer.detached], [[], true]);
  port2.start();
  await nextTask();
  assertEqual(log, [{ n: 1 }, undefined]);
});

test("a port can be transferred with its messages", async () => {
  const [outer, inner] = [new MessageChannel(), new MessageChannel()];
  inner.port1.postMessage("early");
  assertThrows(DOMException, () => outer.port1.postMessage(inner.port2));
  outer.port1.postMessage({ port: inner.port2 }, [inner.port2]);
  const { data, ports } = await new Promise((resolve) => (outer.port2.onmessage = resolve));
  assert(data.port === ports[0] && data.port !== inner.port2);
  assertEqual((await new Promise((resolve) => (data.port.onmessage = resolve))).data, "early");
  assertThrows(DOMException, () => outer.port1.postMessage(0, [inner.port2]));
});

test("immediates run in order after the jobs, and let timers in", async () => {
  const log = [];
  setImmediate((...items) => log.push(items), 1, 2);
  clearImmediate(setImmediate(() => log.push("cleared")));
  queueMicrotask(() => log.push("job"));
  setTimeout(() => log.push("timer"));
  while (log.length < 3) await nextTask();
  assertEqual(log, ["job", [1, 2], "timer"]);
  assert(self === globalThis);
});
