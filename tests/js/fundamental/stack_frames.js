// How stacks name their calls. Each case runs often enough to be inlined and optimized, and must not change.
// trace(--eager): inline +viaBar .*bar
// no-trace(--eager): calls-inspected|may now read

const labels = (error, count) =>
  error.stack.split("\n").slice(1, 1 + count).map((line) => /^    at (.*?)( ?\(.*|\S+:\d+:\d+)$/.exec(line)[1].trim());

function always(expected, make) {
  for (let i = 0; i < 60; i++) assertEqual(labels(make(i), expected.length), expected);
}

class Foo {
  constructor(fails) { if (fails) this.error = new Error(); }
  bar() { return new Error(); }
  viaBar() { return this.bar(); }
  viaOther(other) { return other.bar(); }
  static make() { return new Error(); }
  get size() { return new Error(); }
  set size(value) { throw new Error(); }
  #hidden() { return new Error(); }
  reveal() { return this.#hidden(); }
  arrow = () => new Error();
  ["com" + "puted"]() { return new Error(); }
  *items() { yield 0; yield new Error(); }
}
// It reads no `this`, and is too large to inline, so it is called with its argument in a register.
const large = Function(`return function large(n) { return n ? n${".next".repeat(200)} : new Error(); }`)();
Foo.prototype.large = large;
class Sub extends Foo {}

test("a method is named by its receiver's class", () => {
  const kept = [new Foo(), new Sub()];
  always(["Foo.bar", "Foo.viaBar"], () => new Foo().viaBar());
  always(["Sub.bar", "Foo.viaOther"], () => kept[0].viaOther(new Sub()));
  for (let i = 0; i < 60; i++) {
    const [outer, inner] = [kept[i & 1], kept[(i >> 1) & 1]];
    assertEqual(labels(outer.viaOther(inner), 2), [`${inner.constructor.name}.bar`, `${outer.constructor.name}.viaOther`]);
  }
  always(["Foo.make"], () => Foo.make());
  always(["Sub.make"], () => Sub.make());
  always(["Foo.arrow"], () => kept[0].arrow());
  always(["Foo.computed"], () => kept[0].computed());
  always(["Sub.large"], () => kept[1].large(0));
  always(["Sub.items"], () => [...kept[1].items()][1]);
  always(["get size"], () => kept[0].size);
  always(["set size"], () => assertThrows(Error, () => (kept[0].size = 1)));
  always(["#hidden", "Foo.reveal"], () => kept[0].reveal());
});

test("constructions", () => {
  function Old(value) { this.error = value && new Error(); }
  always(["new Foo", "new Sub"], () => new Sub(true).error);
  always(["new Old"], () => new Old(1).error);
  always(["Object.Old"], () => { const object = {}; Old.call(object, 1); return object.error; });
  always(["new Old", ""], () => Reflect.construct(Old, [1]).error);
  const anonymous = [function () { this.error = new Error(); }][0];
  always(["new <anonymous>"], () => new anonymous().error);
});

test("other receivers", () => {
  function plain(unused) { return new Error(); }
  function strict() { "use strict"; return new Error(); }
  function Old() {}
  Old.prototype.first = function () { return new Error(); };
  Old.prototype.second = function named() { return new Error(); };
  always(["plain"], () => plain(1));
  always(["large"], () => (new Foo().large(0), large(0)));
  always(["plain"], () => plain.call(globalThis, 1));
  always(["Old.first"], () => new Old().first());
  always(["Old.named [as second]"], () => new Old().second());
  always(["Object.plain"], () => ({ plain }).plain(1));
  always(["Object.plain [as other]"], () => ({ other: plain }).other(1));
  always(["Object.own"], () => ({ own() { return new Error(); } }).own());
  always(["Array.plain"], (i) => plain.call([i], 1));
  always(["Tag.plain"], () => plain.call({ [Symbol.toStringTag]: "Tag" }, 1));
  always(["Proxy.plain"], () => plain.call(new Proxy({}, {}), 1));
  always(["Number.strict"], (i) => strict.call(i + 0.5));
  always(["String.plain"], () => plain.call("text", 1));
  always(["", "Array.map"], () => [1].map(() => new Error())[0]);
  always(["JSON.parse"], () => assertThrows(SyntaxError, () => JSON.parse("{")));
});

test("an exit keeps the names", () => {
  class Meter { add(value) { const sum = value + 1; return sum.length ? new Error() : sum; } }
  function Gauge(value) { this.error = (value + 1).length && new Error(); }
  const add = (value) => new Meter().add(value);
  const gauge = (value) => new Gauge(value).error;
  for (let i = 0; i < 300; i++) add(i), gauge(i);
  assertEqual(labels(add("text"), 2), ["Meter.add", "add"]);
  assertEqual(labels(gauge("text"), 2), ["new Gauge", "gauge"]);
});

test("captureStackTrace cuts at the very closure", () => {
  const make = () => function step(depth, top) {
    if (depth > 0) return inner(depth - 1, top);
    const holder = {};
    Error.captureStackTrace(holder, top);
    return holder;
  };
  const outer = make(), inner = make(), idle = make();
  always([""], () => outer(2, outer));
  always(["step", "step", ""], () => outer(2, inner));
  for (let i = 0; i < 60; i++) assertEqual(outer(2, idle).stack, "Error");
});

async function fail() { await 0; throw new Error(); }
const failure = (promise) => promise.then(() => assert(false), (error) => error);

test("async callers follow the stack", async () => {
  async function middle() { await fail(); }
  class Job {
    async run() { await 0; await middle(); }
    static async all() { await Promise.all([0, new Job().run()]); }
    async late() { await 0; throw new Error(); }
  }
  async function any() { await Promise.any([Job.all()]); }
  async function* produce() { await fail(); }
  async function consume() { for await (const item of produce()); }
  async function chained() { await fail().then((value) => value).finally(() => {}); }
  async function raced() { await Promise.race([fail()]); }
  async function wrapped() { await new Promise((resolve, reject) => fail().then(resolve, reject)); }
  async function handled() { await Promise.resolve().then(function handler() { throw new Error(); }); }
  for (let i = 0; i < 30; i++) {
    const [error] = (await failure(any())).errors;
    assertEqual(labels(error, 7), ["fail", "async middle", "async Job.run", "async Promise.all", "async Job.all", "async Promise.any", "async any"]);
    assert(error.stack.includes("\n    at async Promise.all (index 1)\n"), error.stack);
    assert(/at async middle \(.*stack_frames\.js:\d+:29\)/.test(error.stack), error.stack);
    assertEqual(labels(await failure(new Job().late()), 1), ["Job.late"]);
    assertEqual(labels(await failure(consume()), 3), ["fail", "async produce", "async consume"]);
    for (const caller of [chained, raced, wrapped]) {
      assertEqual(labels(await failure(caller()), 2), ["fail", `async ${caller.name}`]);
    }
    assertEqual(labels(await failure(handled()), 2), ["handler", "async handled"]);
  }
});

test("a promise that several await has no one caller", async () => {
  const promise = fail();
  const [error] = await Promise.all([failure(promise), failure(promise)]);
  assertEqual(labels(error, 10), ["fail"]);
});

test("promises that wait in a ring end the walk", async () => {
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
  first.promise.then(second.resolve);
  second.promise.then(first.resolve);
  const error = await new Promise((report) => {
    Promise.resolve().then(function start() { report(new Error()); }).then(first.resolve);
  });
  assertEqual(labels(error, 10), ["start"]);
});
