// The arguments object is made only when something needs it. Nothing may show when that was.

test("length and elements", () => {
  function sum() {
    let total = 0;
    for (let i = 0; i < arguments.length; i++) total += arguments[i];
    return total;
  }
  assertEqual([sum(), sum(1), sum(1, 2, 3)], [0, 1, 6]);
  function at(key, unused) { return arguments[key]; }
  assertEqual([at(1, "b"), at("1", "b"), at(1), at(-1), at("length"), at("callee")], ["b", "b", undefined, undefined, 1, at]);
});

test("counting does not depend on the parameters", () => {
  function count(a, b) {
    a = b = 0;
    return arguments.length;
  }
  assertEqual([count(), count(1), count(1, 2, 3)], [0, 1, 3]);
});

test("changes to the object are seen by later reads", () => {
  function change(a) {
    const before = arguments[0];
    (function (object) { object[0] = 2; object.length = 5; })(arguments);
    return [before, arguments[0], a, arguments.length];
  }
  assertEqual(change(1), [1, 2, 2, 5]);
  function grow() { arguments.length++; return arguments.length; }
  function remove() { delete arguments.length; return arguments.length; }
  assertEqual([grow(1), remove(1)], [2, undefined]);
  function escape(a) {
    arguments.length = function () { this[0] = 9; };
    arguments.length();
    return a;
  }
  assertEqual(escape(1), 9);
});

test("a parameter that is assigned is mapped only in sloppy code", () => {
  function sloppy(a) { a = 2; return [arguments[0], Array.of.apply(null, arguments)]; }
  function strict(a) { "use strict"; a = 2; return [arguments[0], Array.of.apply(null, arguments)]; }
  function defaulted(a = 2) { return arguments[0]; }
  function inner(a) { (() => (a = 2))(); return arguments[0]; }
  assertEqual([sloppy(1), strict(1), defaulted(undefined), inner(1)], [[2, [2]], [1, [1]], undefined, 2]);
});

test("an argument is still there after its parameter's last use", () => {
  function late(a, b) {
    "use strict";
    let total = a + b;
    for (let i = 0; i < 3000; i++) total += i < 2999 ? 1 : 0.5;
    return [total, arguments[0], arguments[1]];
  }
  for (let i = 0; i < 20; i++) assertEqual(late(1, 2), [3002.5, 1, 2]);
});

test("apply forwards the arguments, and anything else named so gets the object", () => {
  function forward(target) { return target.apply("receiver", arguments); }
  function report() { "use strict"; return [this, arguments.length, arguments[1]]; }
  assertEqual(forward(report, 2, 3), ["receiver", 3, 2]);
  function mapped(target, a) { target.apply(null, arguments); return a; }
  assertEqual(mapped({ apply(_, object) { object[1] = "changed"; } }, 1), "changed");
  assertThrows(TypeError, () => forward({ apply: Function.prototype.apply }), "not a function");
});

test("a missing element is looked for in the prototype, with the object as the receiver", () => {
  Object.defineProperty(Object.prototype, 7, { get() { return (this[0] = "changed"); }, configurable: true });
  try {
    assertEqual((function (a) { return [arguments[7], a]; })(1), ["changed", "changed"]);
  } finally {
    delete Object.prototype[7];
  }
});

test("only a sloppy function may be asked for its caller", () => {
  assertEqual(function () {}.caller, null);
  assertThrows(TypeError, () => (() => {}).caller);
  assertThrows(TypeError, () => function () { "use strict"; }.caller);
});

test("the same holds where the function is inlined", () => {
  function join(first) {
    "use strict";
    let text = "";
    for (let i = 0; i <= arguments.length; i++) text += arguments[i];
    return text;
  }
  function forward() { return join.apply(this, arguments); }
  const spread = (...items) => join(...items);
  const run = (x) => [join(), join(x, 2), forward(x, "b", null), spread(1, x)].join();
  for (let i = 0; i < 3000; i++) {
    const x = i < 2900 ? i : { toString: () => "object" };
    assertEqual(run(x), `undefined,${x}2undefined,${x}bnullundefined,1${x}undefined`);
  }
});

test("a default constructor passes on exactly its arguments", () => {
  class Base { constructor(...items) { this.items = items; } }
  class Derived extends Base { count = this.items.length; }
  for (let i = 0; i < 600; i++) {
    const items = [undefined, 1, 2, 3, 4].slice(0, i % 6);
    assertEqual({ ...new Derived(...items) }, { items, count: items.length });
    assertEqual(new Derived(i, undefined).items, [i, undefined]);
  }
});
