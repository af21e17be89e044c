// The `arguments` and `caller` of a sloppy function. Each case runs often enough to be inlined and optimized.
// trace(--eager): inline +viaUnused .*unused
// trace(--eager): memo +depth .*proved

const argumentsOf = (f) => f.arguments && [...f.arguments];
const often = (body) => { for (let i = 0; i < 60; i++) body(i); };

test("a function that is not running has neither", () => {
  function idle() {}
  idle.arguments = idle.caller = 1;
  assertEqual([idle.arguments, idle.caller, Reflect.ownKeys(idle)], [null, null, ["length", "name", "prototype"]]);
});

test("other functions refuse", () => {
  function sloppy() {}
  const others = [() => {}, function () { "use strict"; }, class {}, function* () {}, async function () {}, { m() {} }.m,
    Math.sin, sloppy.bind(), Object.create(sloppy), Function.prototype];
  for (const other of others) {
    assertThrows(TypeError, () => other.caller);
    assertThrows(TypeError, () => other.arguments);
  }
});

test("the arguments are there, used or not, too few or too many", () => {
  function unused(a, b) { return argumentsOf(unused); }
  function viaUnused(i) { return [unused(i, 0.5), unused(i), unused(i, "b", "c"), unused()]; }
  often((i) => assertEqual(viaUnused(i), [[i, 0.5], [i], [i, "b", "c"], []]));
  const large = Function("argumentsOf", `return function large(a, b) { return b ? b${".next".repeat(200)} : argumentsOf(large); }`)(argumentsOf);
  often((i) => assertEqual([large(i, 0), large(i, 0, 2), large(i)], [[i, 0], [i, 0, 2], [i]]));
});

test("they are a copy, of the parameters as they stand", () => {
  function assigns(a) {
    const first = a;
    a = -1;
    const during = argumentsOf(assigns);
    assigns.arguments[0] = -2;
    const after = a;
    a = first;
    return [during, after, argumentsOf(assigns), assigns.arguments === assigns.arguments, assigns.arguments.callee];
  }
  often((i) => assertEqual(assigns(i), [[-1], -1, [i], false, assigns]));
  function many(a, b, c, d) {
    const first = d;
    for (let i = 0; i < 3; i++) d += argumentsOf(many)[3];
    const during = d;
    d = first;
    return [during, d + first, argumentsOf(many)];
  }
  often((i) => assertEqual(many(1, 2, 3, i), [8 * i, 2 * i, [1, 2, 3, i]]));
  assertEqual(many(1, 2, 3, "x"), ["xxxxxxxx", "xx", [1, 2, 3, "x"]]);
});

test("an object that is only an argument keeps its identity", () => {
  function mark() { takes.arguments[0].count++; }
  function takes(object) { mark(); }
  often((i) => {
    const object = { count: i };
    takes(object);
    assertEqual(object.count, i + 1);
  });
});

test("the innermost call answers", () => {
  function nest(n) { return [n > 0 ? nest(n - 1) : nest.caller === nest, nest.arguments[0]]; }
  often(() => assertEqual(nest(2), [[[true, 0], 1], 2]));
});

test("the caller", () => {
  function who() { return who.caller; }
  const callers = [
    function () { return who(); }, () => who(), { m() { return who(); } }.m, function () { return who.call(); },
    function () { return who.bind()(); }, function () { return Reflect.apply(who, 0, []); }, function () { return eval("who()"); },
    function () { return new Proxy(who, {})(); }, function () { return new who(); },
  ];
  for (const caller of callers) often(() => assertEqual(caller(), caller));
  often(() => assertEqual([[0].map(who)[0], (function () { "use strict"; return who(); })()], [null, null]));
  often((i) => {
    const fresh = () => [who(), i];
    assertEqual(fresh(), [fresh, i]);
  });
  function viaCallee() { return arguments.callee.caller.arguments[1]; }
  often((i) => assertEqual((function (a) { return viaCallee(); })(0, i), i));
});

// The third argument is no part of the key of a remembered call.
function depth(n, ask) { return n < 2 ? (ask ? depth.arguments[2] + root.arguments.length : 1) : depth(n - 1, ask, n) + depth(n - 2, ask, n); }
function root(ask) { return depth(12, ask) + depth(12, ask); }

test("memoization does not hide a call or its arguments", () => {
  const plain = (n, extra, count) => (n < 2 ? extra + count : plain(n - 1, n, count) + plain(n - 2, n, count));
  often(() => assertEqual([root(false), root(true), root(true, 0, 0)], [466, 2 * plain(12, 0, 1), 2 * plain(12, 0, 3)]));
});
