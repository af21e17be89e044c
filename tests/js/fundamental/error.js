const lines = (error) => error.stack.split("\n");

test("stack has a header, then a line for each call", () => {
  function inner() { return new RangeError("too far"); }
  function outer() { const error = inner(); return error; }
  const [header, first, second] = lines(outer());
  assertEqual(header, "RangeError: too far");
  assert(/^    at inner \(.*error\.js:4:\d+\)$/.test(first), first);
  assert(/^    at outer \(.*error\.js:5:\d+\)$/.test(second), second);
});

test("the header is fixed when the stack is first read", () => {
  class Refused extends Error { name = "Refused"; }
  const error = new Refused("first");
  error.message = "second";
  assertEqual(lines(error)[0], "Refused: second");
  error.message = "third";
  assertEqual(lines(error)[0], "Refused: second");
  assertEqual(lines(new Error())[0], "Error");

  const holder = {};
  Error.captureStackTrace(holder);
  assertEqual(lines(Object.assign(holder, { name: "Late", message: "text" }))[0], "Late: text");
  assertEqual(Reflect.ownKeys(holder), ["stack", "name", "message"]);
});

test("a header that throws is tried again", () => {
  let isReady = false;
  const error = Object.defineProperty(new Error("text"), "name", { get: () => (isReady ? "Ready" : null.name) });
  assertThrows(TypeError, () => error.stack);
  isReady = true;
  assertEqual(lines(error)[0], "Ready: text");
});

test("a sourceURL comment names the source", () => {
  const place = (source) => lines((0, eval)(source))[1].trim();
  assertEqual(place("\nnew Error()\n//# sourceURL=plugin.js"), "at eval (plugin.js:2:1)");
  assertEqual(place("//# sourceURL=a\nnew Error() //@ sourceURL= b/é.js \n"), "at eval (b/é.js:2:1)");
  assertEqual(place("(function f() { return new Error() })()//# sourceURL=a"), "at f (a:1:24)");
  assertEqual(lines(Function("return new Error()\n//# sourceURL=made.js")())[1], "    at eval (made.js:3:8)");
  for (const rest of ["//# sourceURL=a b", "/*# sourceURL=a */", "//#sourceURL=a", ", '//# sourceURL=a' && e", "//# sourceURL="]) {
    const text = place(`var e = new Error(); e ${rest}`);
    assert(/^at eval \(eval at place \(.*error\.js:\d+:\d+\), <anonymous>:1:9\)$/.test(text), text);
  }
});

test("the stack of a subclass starts at the new", () => {
  class Custom extends Error {
    constructor() { super("text"); }
    get name() { return "Custom"; }
  }
  function make() { return new Custom(); }
  const [header, first] = lines(make());
  assertEqual(header, "Custom: text");
  assert(first.startsWith("    at make ("), first);
});

test("stack is own, hidden and assignable", () => {
  const error = new Error("text");
  assertEqual(Reflect.ownKeys(error), ["stack", "message"]);
  assertEqual(Object.keys(error), []);
  error.stack = 1;
  const child = Object.create(error);
  assertEqual([child.stack, new Proxy(error, {}).stack], [1, 1]);
  child.stack = 2;
  assertEqual([error.stack, child.stack], [1, 2]);
});

test("captureStackTrace leaves out the given function, on any object", () => {
  function capture(object) { Error.captureStackTrace(object, capture); }
  function caller(object) { capture(object); return object; }
  for (const object of [{}, new Error()]) {
    const [header, first] = lines(caller(Object.assign(object, { name: "Name", message: "text" })));
    assertEqual(header, "Name: text");
    assert(first.startsWith("    at caller ("), first);
  }
  assertThrows(TypeError, () => Error.captureStackTrace(1), "Invalid argument 1");
  assertThrows(TypeError, () => Error.captureStackTrace(Object.freeze({})));
});

test("stackTraceLimit bounds the stack, or switches it off", () => {
  const nest = (depth) => (depth ? [nest(depth - 1)][0] : new Error());
  assertEqual(lines(nest(20)).length, 11);
  for (const [limit, count] of [[2, 3], [0, 1], [-1, 1], [NaN, 1]]) {
    Error.stackTraceLimit = limit;
    assertEqual(lines(nest(20)).length, count);
  }
  Error.stackTraceLimit = Infinity;
  assert(lines(nest(20)).length > 21, "every call is listed");
  Error.stackTraceLimit = undefined;
  assertEqual(new Error().stack, undefined);
  Error.stackTraceLimit = 10;
});

test("messages describe values briefly, and run no code", () => {
  const described = (value, text) => assertThrows(TypeError, () => Symbol.keyFor(value), `${text} is not a symbol`);
  described(new (class Point {})(), "#<Point>");
  described({ get constructor() { throw new Error("ran"); } }, "#<Object>");
  described(function named() {}, "function named");
  described("x".repeat(100), `"${"x".repeat(100)}"`);
  described("x".repeat(101), `"${"x".repeat(100)}..."`);
  described(12n, "12");
  described(1n << 1024n, "<a large BigInt>");
});
