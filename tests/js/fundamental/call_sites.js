// Error.prepareStackTrace, and the call sites that it is given.

function withHook(hook, body) {
  Error.prepareStackTrace = hook;
  try {
    return body();
  } finally {
    delete Error.prepareStackTrace;
  }
}
const sitesOf = (error) => withHook((_, sites) => sites, () => error.stack);
const answers = (site, names) => names.split(" ").map((name) => site[name]());

test("a site describes its call", () => {
  class Reader { read() { return new Error(); } }
  const [site] = sitesOf(new Reader().read());
  assertEqual(answers(site, "getFunctionName getMethodName getTypeName getLineNumber getColumnNumber"), ["read", "read", "Reader", 15, 34]);
  assertEqual(answers(site, "getEnclosingLineNumber getEnclosingColumnNumber getEvalOrigin getPromiseIndex"), [15, 18, undefined, null]);
  assertEqual(answers(site, "isAsync isConstructor isEval isNative isPromiseAll isToplevel"), Array(6).fill(false));
  assert(site.getFileName().endsWith("call_sites.js"), site.getFileName());
  assertEqual(`${site}`, `Reader.read (${site.getScriptNameOrSourceURL()}:15:34)`);
  assertEqual([site.constructor.name, Reflect.ownKeys(site)], ["CallSite", []]);
  assertThrows(TypeError, () => site.getFileName.call({}), "expects CallSite");
  assertThrows(TypeError, () => site.getFileName.call(Object.create(site)), "expects CallSite");
});

test("evals, builtins and constructions", () => {
  function Maker() { this.error = [0].map(function each() { return eval("new Error()"); })[0]; }
  const [inEval, each, map, maker] = sitesOf(new Maker().error);
  assertEqual(answers(inEval, "isEval getFileName getFunctionName getPosition"), [true, undefined, "eval", 0]);
  assert(/^eval at each \(.*call_sites\.js:\d+:\d+\)$/.test(inEval.getEvalOrigin()), inEval.getEvalOrigin());
  assertEqual(answers(each, "isToplevel getTypeName getMethodName"), [true, null, null]);
  assertEqual(answers(map, "getFileName getLineNumber toString"), [null, null, "Array.map (<anonymous>)"]);
  assertEqual(answers(maker, "isConstructor isToplevel getFunctionName"), [true, false, "Maker"]);
  const [named] = sitesOf(eval("new Error() //# sourceURL=named.js"));
  assertEqual(answers(named, "getFileName getScriptNameOrSourceURL"), [undefined, "named.js"]);
});

test("a sloppy call gives its own function and receiver, unless a strict one is nearer", () => {
  function run(i) {
    const method = function () { return new Error(); };
    const receiver = { i, method };
    const [site] = sitesOf(receiver.method());
    return site.getFunction() === method && site.getThis() === receiver;
  }
  for (let i = 0; i < 60; i++) assert(run(i));
  function strict() { "use strict"; return new Error(); }
  for (const site of sitesOf({ sloppy() { return strict.call(this); } }.sloppy())) {
    assertEqual(answers(site, "getFunction getThis"), [undefined, undefined]);
  }
  assertEqual(sitesOf((function () { return new Error(); })())[0].getThis(), globalThis);
});

test("async sites", async () => {
  async function fail() { await 0; throw new Error(); }
  async function wait() { await Promise.all([0, 0, fail()]); }
  const [own, all, waiting] = sitesOf(await wait().catch((error) => error));
  assertEqual([own, all, waiting].map((site) => answers(site, "isAsync isPromiseAll getPromiseIndex getFunctionName")),
    [[false, false, null, "fail"], [true, true, 2, "all"], [true, false, null, "wait"]]);
});

test("the hook runs once, at the first read", () => {
  const seen = [];
  withHook(function (error) { return seen.push(this, error); }, () => {
    const [error, holder] = [new TypeError(), {}];
    Error.captureStackTrace(holder);
    assertEqual(seen, []);
    assertEqual([error.stack, error.stack, holder.stack, Object.create(holder).stack], [2, 2, 4, 4]);
    assert(seen[0] === Error && seen[1] === error && seen[3] === holder);
  });
  assert(withHook("no function", () => new Error("text").stack).startsWith("Error: text\n    at "));
});

test("stacks that the hook reads have the usual form", () => {
  const header = (error) => error.stack.split("\n")[0];
  const hook = (error) => [header(error), header(new RangeError("inner"))];
  assertEqual(withHook(hook, () => new Error("outer").stack), ["Error: outer", "RangeError: inner"]);
});

test("a hook that throws or overflows is asked again", () => {
  const error = new Error();
  assertThrows(RangeError, () => withHook(function again() { again(); }, () => error.stack));
  assertThrows(TypeError, () => withHook(() => null.name, () => error.stack));
  assertEqual(withHook(() => 7, () => error.stack), 7);
});
