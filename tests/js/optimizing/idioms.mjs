// Fast paths for everyday code. tests/unit/optimizer/ir_test.cpp shows that each is taken.
import { checkBody as check, each } from "./trials_fixture.mjs";

test("the order of strings", () => {
  const rope = "a".repeat(40) + String(Math.PI);
  const trials = each(["a", "a"], ["b", "a"], ["", "a"], ["\u20ac", "\xff"], ["ab", "a"], [rope, rope + "x"], [undefined, "a"],
    [2, "10"], [{ valueOf: () => "z" }, "b"], [1n, "2"], ["\ud83d\ude00", "\uffff"]);
  check("return [a < b, a <= b, a > b, a >= b, a >= 'a' && a <= 'z'];", (i) => ["az"[i & 1], "m"], ...trials);
  check("return [a < b, a >= b];", (i) => [`word${i}`, "word5"], ...trials);
});

test("a site that has met an odd index", () => {
  const inherits = () => Object.setPrototypeOf([1, , 3], { 1: "inherited", length: 0 });
  const trials = [() => [[1, 2], 1], () => [[1.5], 0], () => [[{}, , 2], 1], () => [inherits(), 1], () => [[1], -1], () => [[1], 1],
    () => ["ab", 1], () => ["ab", 2], () => [[1], "length"], () => [null, 0], () => [Object.freeze([null]), 0], () => [[7], 0.5],
    () => [{ 0: 1 }, 0], () => [new Int8Array(2), 0]];
  const habit = (i) => [[[1, 2], [0.5, 1.5], ["x", "y"], "ab"][i % 4], i % 3 - 1];
  check("return a[b];", habit, ...trials);
  for (const value of ["5", "2.5", "-0", "'text'", "{}"]) check(`a[b] = ${value}; return [a[b], a.length, { ...a }];`, habit, ...trials);
});

test("a site on typed arrays that has met an odd index", () => {
  const detached = () => { const made = new Int8Array(2); made.buffer.transfer(); return made; };
  const trials = [() => [Int8Array.of(1, 2), 2], () => [Uint32Array.of(-1), 0], () => [Uint8ClampedArray.of(1), 0], () => [detached(), 0],
    () => [Float64Array.of(NaN), 0], () => [Int8Array.of(1), 0.5], () => [Int8Array.of(1), "length"], () => [[1], 0]];
  const habit = (i) => [new [Int8Array, Uint32Array, Uint8ClampedArray, Float64Array][i % 4](2), (i % 3) - 1];
  check("return a[b];", habit, ...trials);
  check("for (const value of [300, -1.5, '7']) a[b] = value; a[b] = b * 200.5; return a[b];", habit, ...trials);
});

test("`in` at a site that has met holes", () => {
  const trials = [() => [[1], 1], () => [[1], -1], () => [[0.5, 1], 1], () => [Object.setPrototypeOf([, 1], [0]), 0], () => [Object.freeze([1]), 0],
    () => [new Int8Array(1), 0], () => [{ 0: 1 }, 0], () => ["ab", 0], () => [[1], "length"], () => [new Proxy([], { has: () => true }), 0]];
  check("return b in a;", (i) => [[[1, , 3], [1, 2], [0.5]][i % 3], i & 1], ...trials);
});

test("filling a new array out of order", () => {
  const body = "const made = new Array(a); for (let i = b; i >= 0; i--) made[i] = i; return [made.length, Object.keys(made).length, made[b]];";
  check(body, (i) => [8, i & 7], ...each([0, 0], [2, 9], [-1, 0], [1.5, 0], [-0, 0], ["3", 1], [2 ** 31, 2], [2 ** 32, 0], [4, 5000], [true, 0]));
  check("return [new Array(a / 2), Reflect.construct(Array, [a], Object).length];", (i) => [i * 2], ...each([3], [-2]));
});

test("at", () => {
  const trials = [() => [[1, 2], -3], () => [[1, 2], 2], () => [[0.5, 1], -2], () => [[, 1], 0], () => [new Array(3), 1], () => [[1, 2], 0.9],
    () => [[1, 2], "1"], () => [[1], true], () => [Object.freeze([4]), -1], () => [new Array(2 ** 32 - 1), -1], () => [[], -1], () => [[1], -Infinity],
    () => [{ length: 1, 0: "x", at: [].at }, -1], () => [[1], -(2 ** 31)]];
  check("return a.at(b);", (i) => [[1, 2, 3], (i % 5) - 2], ...trials);
  check("return a.at(b);", (i) => [["x", {}], i & 1 ? -1 : 9], ...trials);
});

test("for-of over a hand-written iterator", () => {
  const body = "const log = []; try { for (const x of a(log)) { log.push(x); if (x === b) break; } } catch (e) { log.push(e.message); } return log;";
  const from = (results) => (log) => ({
    at: 0,
    [Symbol.iterator]() { return this; },
    next(...given) { log.push(given.length); return results(this.at++, log); },
    return() { log.push("closed"); return {}; },
  });
  const counting = from((i) => ({ value: i, done: i === 3 }));
  const watched = from((i, log) => ({ get done() { log.push("done"); return i; }, get value() { log.push("value"); return i; } }));
  const failing = from(() => ({ get value() { throw new Error("no value"); } }));
  check(body, () => [counting, 9], ...each([counting, 1], [watched, 9], [failing, 9], [from(() => 3), 9], [() => [1, 2], 1], [() => new Set([5]), 9],
    [() => ({ [Symbol.iterator]: () => ({ next: 1 }) }), 9]));
  assertEqual(new Function("a", "b", body)(watched, 9), [0, "done", "value", 0, 0, "done"]);
  assertEqual(new Function("a", "b", body)(failing, 9), [0, "no value"]);
  assertEqual(new Function("a", "b", body)(from(() => 3), 9), [0, "Iterator result 3 is not an object"]);
});

test("for-in while its object changes", () => {
  const body = "const seen = []; for (const key in a) { seen.push(key); delete a[b]; } return seen;";
  const table = () => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`k${i}`, i]));
  check(body, () => [{ x: 1, y: 2, z: 3 }, "none"], () => [{ x: 1, y: 2, z: 3 }, "y"], () => [table(), "k7"], () => [[1, 2, 3], 1], () => ["ab", 0],
    () => [Object.create({ x: 1 }), "x"], () => [null, 0]);
  const run = new Function("a", "b", body);
  assertEqual(run({ x: 1, y: 2, z: 3 }, "y"), ["x", "z"]);
  assertEqual(run(table(), "k7").length, 199);
});

test("spreading a few arguments", () => {
  check("return ((...all) => all)(...a);", (i) => [[i, 2]], ...each([[]], [[, 1.5]], [new Array(3)], [Array(13).fill(1)], ["ab"], [null]));
});

test("stepping the builtin iterators", () => {
  const body = "const seen = []; for (const item of a) { seen.push(item); if (b?.(seen.length)) break; } return [seen, a.next?.()];";
  const map = () => new Map([[1, "one"], [{}, 2.5], ["k", null]]);
  const changing = (make, change) => () => {
    const source = make();
    return [source.entries(), (count) => count === 1 && void change(source)];
  };
  const borrowing = (iterator, next) => () => [Object.assign(iterator(), { next })];
  const sources = [map, () => map().keys(), () => map().values(), () => new Set([1, "b"]), () => new Set([1.5]).entries(), () => new Map(),
    () => "a\u20ac", () => "\ud83d\ude00\ud83dx\ude00", () => [4, 5].entries(), () => ["x", , 0.5].entries(), () => [7, 8].keys(),
    () => [0.5].values(), () => new Uint32Array([1, -1]), () => new Float32Array([NaN]).entries(), () => [1, 2],
    () => Array.prototype.entries.call({ length: 1, 0: "x" })];
  const trials = [...sources.map((make) => () => [make()]), ...sources.map((make) => () => [make(), () => true]),
    changing(map, (source) => source.clear()), changing(map, (source) => source.delete("k")),
    changing(map, (source) => { for (let i = 2; i < 20; i++) source.set(i, i); }),
    changing(() => [1, 2], (source) => source.push({})), changing(() => [1, 2, 3], (source) => (source.length = 1)),
    changing(() => new Int8Array(3), (source) => source.buffer.transfer()),
    borrowing(() => map().keys(), [].values().next), borrowing(() => [1].values(), map().keys().next),
    borrowing(() => "ab"[Symbol.iterator](), new Set().keys().next)];
  for (const index of [0, 3, 6, 8, 12]) check(body, () => [sources[index]()], ...trials);
  check(body, (i) => [i & 1 ? [1, 2] : map()], ...trials);
});

test("taking entries apart", () => {
  const body = "let text = ''; for (const [key, value] of a) text += `${key}=${value} `; return text;";
  const trials = [() => [new Map([[0.5, 1]])], () => [[1.5, "x"].entries()], () => [[[1], "ab"]], () => [new Set([[1, 2]])], () => [new Set([1])]];
  check(body, (i) => [new Map([[i, 1], [-1, 2]])], ...trials);
  check(body, (i) => [[i, 2].entries()], ...trials);
});

test("adding to and going through collections", () => {
  const trials = [() => [new Map(), -0], () => [new Map([[NaN, 1]]), NaN], () => [new Set(), 1], () => [new WeakMap(), {}], () => [null, 1],
    () => [Object.create(Map.prototype), 1], () => [Object.create(Set.prototype), 1]];
  const listed = "const seen = []; a.forEach((value, key) => { seen.push(key, value); a.delete(0); }); return [same, a.size, seen];";
  check(`const same = a.set(b, [b]).set(0, 1) === a; ${listed}`, (i) => [new Map([["x", 1]]), i], ...trials);
  check(`const same = a.add(b).add(0) === a; ${listed}`, (i) => [new Set(["x"]), i], ...trials);
});

test("codePointAt", () => {
  const trials = each(["\ud83d\ude00", 0], ["\ud83d\ude00", 1], ["\ud83dx", 0], ["a", 1], ["a", -1], ["ab", 1.5], ["\u20ac", 0], [new String("b"), 0]);
  check("return a.codePointAt(b);", (i) => ["text", i & 3], ...trials);
});

test("instanceof along a chain", () => {
  class Base {}
  const below = (depth, start) => (depth === 0 ? start : Object.create(below(depth - 1, start)));
  const lying = new Proxy({}, { getPrototypeOf: () => Base.prototype });
  const starts = [Base.prototype, Object.prototype, Object.create(null), lying];
  const trials = each(...[0, 1, 2, 3, 4, 5].flatMap((depth) => starts.map((start) => [below(depth, start), Base])), [1, Base], [{}, Object]);
  check("return a instanceof b;", (i) => [below(2, starts[i & 1]), Base], ...trials);
  check("return a instanceof Object;", () => [new Base()], ...trials);
});

test("calling a large function with too few arguments", () => {
  const filler = "k = k * 3 + 1 | 0;".repeat(70);
  for (const parameters of ["x, y", "x, y, z, w"]) {
    for (const last of ["[x, y, k]", "[x, y, arguments.length, arguments[1]]"]) {
      const callee = `function (${parameters}) { let k = x; ${filler} return ${last}; }`;
      check(`const callee = ${callee}; return [callee(a), new callee(a)];`, (i) => [i], ...each([0.5], ["s"]));
      check(`if (!b) return subject(a, ${callee}); return b(a);`, (i) => [i], ...each([0.5], [1, String], [1, 2]));
    }
  }
});

test("a loop whose guard may not move ahead of it", () => {
  const body = "let sum = 0; for (let i = 0; i < b; i++) { if (i === 7) continue; sum += a.x; } return sum;";
  check(body, (i) => (i & 1 ? [null, 0] : [{ x: 1 }, 3]), ...each([{ x: 0.5 }, 9], [{ y: 0, x: 2 }, 1], [null, 1]));
});

test("opening a collection whose methods may have changed", () => {
  const body = "const seen = []; for (const item of a) seen.push(item); return seen;";
  class Reversed extends Set {
    *[Symbol.iterator]() { yield* [...this.values()].reverse(); }
  }
  const emptied = () => { const set = new Set([1, 2, 3]); set.delete(1); set.delete(3); return set; };
  const trials = [() => [new Set()], () => [emptied()], () => [new Reversed([1, 2])], () => [new Map([[1, 2]])], () => [new Set([1]).values()],
    () => [Object.assign(new Set([1]), { [Symbol.iterator]: () => [9].values() })], () => [Object.create(Set.prototype)], () => [7]];
  check(body, (i) => [new Set([i, "x"])], ...trials);
  check(body, (i) => [new Set([i]).values()], ...trials);
  const prototype = Object.getPrototypeOf(new Map().keys());
  for (const [owner, key, replacement, expected] of [[Map.prototype, Symbol.iterator, Map.prototype.keys, [1]], [prototype, "next", () => ({ done: true }), []]]) {
    const run = new Function("a", body);
    for (let i = 0; i < 40; i++) run(new Map([[1, 2]]));
    const original = owner[key];
    owner[key] = replacement;
    const seen = run(new Map([[1, 2]]));
    owner[key] = original;
    assertEqual(seen, expected);
  }
});

test("conversions and tests of numbers", () => {
  const trials = each([0], [-0], [1.5], [NaN], [-Infinity], [2 ** 53], [1e21], ["12px"], [""], [null], [undefined], [true], [3n], [{ valueOf: () => 4 }], [[]]);
  const body = `return [Boolean(a), Number(a), String(a), Object(a) === a, isNaN(Number(a)), Number.isNaN(a), Number.isFinite(a),
    Number.isInteger(a), parseInt(a), parseInt(a, 10), parseInt(a, 16), isFinite(a)];`;
  check(body, (i) => [i], ...trials);
  check("a /= 2; return [Number.isInteger(a), isNaN(a), isFinite(a), parseInt(a), Boolean(a)];", (i) => [i], ...trials);
});

test("searching a literal", () => {
  const trials = each([200], [200.0001], [-0], [NaN], ["a"], ["ab".slice(1)], [null], [undefined], [1n]);
  check("return [[200, 0, 'b', null].indexOf(a), [0.5, 0, undefined].includes(a), [NaN].includes(a), [a].includes(a), [a].indexOf(a)];", (i) => [i], ...trials);
  check("const item = {}; return [[, 1].includes(a), [].indexOf(a), [a, item].indexOf(item), [1, 1].indexOf(a, 1)];", (i) => [i], ...trials);
});

test("hasOwnProperty and `in` with many keys", () => {
  const body = "a[b]; return [Object.prototype.hasOwnProperty.call(a, b), b in a];";
  const trials = each([{ x: 1 }, "y"], [Object.create({ x: 1 }), "x"], [[1], 0], [[], "length"], ["ab", "length"], [{ x: 1 }, "toString"],
    [new Proxy({}, { has: () => true }), "x"], [{ 1: 1 }, "1"]);
  check(body, (i) => [{ x: 1, y: 2 }, "xy"[i & 1]], ...trials);
});

test("a bound function has its target's first name and length", () => {
  function target(a, b) { return [this, a, b, arguments.length]; }
  const bound = target.bind("self");
  const partial = target.bind(null, 1, 2, 3);
  Object.defineProperty(target, "name", { value: "renamed" });
  assertEqual([bound.name, bound.length, partial.length, target.bind().name, Reflect.ownKeys(partial)], ["bound target", 2, 0, "bound renamed", ["length", "name"]]);
  check("return a(b);", (i) => [target.bind([i]), i], ...each([partial, 0], [bound.bind(), 0], [class {}.bind(), 0], [Math.abs.bind(), -1]));
});

test("reading `arguments` in a function that is not inlined", () => {
  check("return [arguments.length, arguments[b], arguments[2]];", (i) => [i, i & 1], ...each([1, 2, 3], [1], [1, -1], [1, 9], [1, "length"], [1, 0.5], []));
});

test("elements of plain objects", () => {
  const body = "'use strict'; const old = a[b]; a[b] = 1; const keys = []; for (const key in a) keys.push(key); return [old, keys];";
  const trials = [() => [Object.preventExtensions({ 0: 1 }), 1], () => [Object.create({ set 1(value) {} }), 1], () => [Object.create(null), 3],
    () => [Object.defineProperty({ x: 1 }, 2, { value: 5 }), 2], () => [Object.create([7, 8]), 1], () => [{ 9: 1, x: 2 }, 1e6]];
  check(body, (i) => [{}, i & 7], ...trials);
  assertEqual(new Function("a", "b", body)(Object.create([7, 8]), 1), [8, ["1", "0"]]);
});

// Last, since it makes all arrays slower.
test("a subclass of Array sees what its prototypes gain", () => {
  class Stack extends Array {}
  class Deeper extends Stack {}
  const run = (stack) => [stack.push(1), stack[3], stack.pop(), stack.length, stack.slice() instanceof Stack];
  for (let i = 0; i < 40; i++) assertEqual(run(new Deeper()), [1, undefined, 1, 0, true]);
  const early = new Deeper();
  Stack.prototype[3] = "inherited";
  assertEqual([run(early)[1], run(new Deeper())[1]], ["inherited", "inherited"]);
});

test("a call of one of several methods", () => {
  class Shape { area(scale) { return scale; } }
  class Square extends Shape { side = 2; area(scale, extra) { return this.side * scale + extra.more; } }
  class Circle extends Shape { radius = 1; area(scale) { if (scale < 0) throw new RangeError("scale"); return this.radius++ * scale; } }
  const kinds = [Square, Circle, Shape];
  const habit = (i) => [new kinds[i % 3](), { scale: i }];
  const trials = [() => [new Circle(), { scale: -1 }], () => [new Square(), { scale: 0.5 }], () => [new Circle(), null],
    () => [{ area: 1 }, { scale: 1 }], () => [Object.assign(new Circle(), { area: () => "own" }), {}], () => [undefined, {}],
    () => { const made = new Square(); return [made, { get scale() { delete made.side; return 3; } }]; }];
  check("return a.area(b.scale, { more: 1 });", habit, ...trials);
  check("const extra = { more: 1 }; try { return a.area(b.scale, extra) ? extra : 0; } catch (error) { return [error.name, extra]; }", habit, ...trials);
  check("let sum = 0; for (let i = 0; i < 3; i++) sum += a.area(b.scale + i, b); return sum;", habit, ...trials);
});

test("floats of either byte order", () => {
  const values = [0.1, -0, NaN, 1e300, -Infinity, 5e-324, "2", undefined];
  for (const type of ["Float32", "Float64", "Int16", "Uint32"]) {
    check(`const view = new DataView(new ArrayBuffer(12)); view.set${type}(1, a, b);
      return [view.get${type}(1, b), view.get${type}(1, undefined), !isNaN(a) && view.getUint32(1)];`,
      (i) => [i + 0.5, i % 2 === 0], ...each(...values.map((value) => [value, false]), [1.5, 1], [1.5, ""], [1.5, {}], [1.5, null]));
  }
  check("return [a.getFloat64(0), a.getFloat32(0)];", () => [new DataView(new ArrayBuffer(8))],
    () => [new DataView(new Uint8Array(8).fill(255).buffer)], () => [new DataView(new ArrayBuffer(7))]);
});

test("safe integers, and the rarer functions of Math", () => {
  const trials = each([2 ** 53, 1], [1 - 2 ** 53, -0], [Infinity, 0], [NaN, 1], [-0, -1], [0.5, "1"], ["1", 1], [1n, 1]);
  check("return Number.isSafeInteger(a);", (i) => [i / 2], ...trials);
  check("return [Math.acos(a), Math.asin(a), Math.atan(a), Math.atan2(a, b), Math.log2(a), Math.log10(a), Math.tan(a), Math.tanh(a)];",
    (i) => [i / 64, i], ...trials);
});
