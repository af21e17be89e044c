// Small builtins that optimized code answers in line. tests/unit/optimizer/ir_test.cpp shows that it does.
import { checkBody, each } from "./trials_fixture.mjs";

const VALUES = [0, -0, 1, 1.5, -1.5, NaN, "1", 1n, null, undefined, true];

test("Object.is", () => {
  const trials = each(...VALUES.flatMap((value) => [[value, value], [0, value], [value, 1]]), ["ab", ["a", "b"].join("")], [2n ** 70n, 4n ** 35n]);
  checkBody("return [Object.is(a, b), Object.is({}, {})];", (i) => [i, 3], ...trials);
  checkBody("return [Object.is(a * 0.5 * 2, b), Object.is(b, a / a)];", (i) => [i + 0.5, 3], ...trials);
});

test("Math.sign", () => {
  for (const step of [1, 0.5]) checkBody(`return Math.sign(a * ${step});`, (i) => [i + 1], ...each(...VALUES.map((value) => [value]), [-3]));
});

test("Object.getPrototypeOf and Object.hasOwn", () => {
  const objects = [Object.create(null), new Proxy({ x: 1 }, { getPrototypeOf: () => Map.prototype }), Object.create({ x: 1 }), [1], Map];
  const trials = each(...[...VALUES, ...objects].flatMap((value) => [[value, "x"], [value, 0]]));
  checkBody("return [Object.prototype, Array.prototype, Map.prototype, null].indexOf(Object.getPrototypeOf(a));", () => [[]], ...trials);
  checkBody("return Object.hasOwn(a, b);", () => [{ x: 1 }, "x"], ...trials);
});

test("Reflect.apply", () => {
  const body = "return Reflect.apply(function (x, y) { 'use strict'; return [this, x + y, arguments.length]; }, a, b ?? [a, 1]);";
  checkBody(body, (i) => [i], ...each(["text"], [1n], [1, 0], [1, { length: 1 }]));
});

test("slices of `arguments`", () => {
  function sliced(change, ...bounds) {
    return (function () { change(arguments); return [].slice.call(arguments, ...bounds); })(1, 2.5, "three");
  }
  assertEqual(sliced(() => {}, 1), [2.5, "three"]);
  assertEqual(sliced(() => {}, 3), []);
  assertEqual(Object.keys(sliced((all) => delete all[1])), ["0", "2"]);
  assertEqual(sliced((all) => (all.length = 4), 2).length, 2);
  assertEqual(new Function("x", "x = 9; return [].slice.call(arguments)")(1, 2), [9, 2]);
});
