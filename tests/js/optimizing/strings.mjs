// The methods of strings that need no call. tests/unit/optimizer/ir_test.cpp shows that each is taken.
import { checkBody as check, each } from "./trials_fixture.mjs";

const long = "abcdefghijklmnopqrstuvwxyz";
const rope = () => long + String(Math.PI);
const odd = (method) => ({ [method]: (...given) => given.length });

test("searches", () => {
  const trials = [...each(["", ""], ["", "a"], ["ab", ""], ["ab", "abc"], ["\u20acab", "\u20ac"], ["ab\u20ac".slice(0, 2), "ab"],
    [long, long.slice(0, 16)], [long, long.slice(9)], [long.slice(1), "bc"], ["1a", 1], ["a", /a/], ["undefined", undefined]),
    () => [rope(), rope()], () => [rope(), "793"], () => [new String("ab"), "a"]];
  const habit = (i) => [["abcab", "cab", "x"][i % 3], "ab"];
  check("return [a.startsWith(b), a.endsWith(b), a.includes(b), a.indexOf(b)];", habit, ...trials);
  check("return [a.startsWith('a'), a.endsWith('ab'), a.startsWith('\u20acab'), a.endsWith('793'), a.endsWith('')];", habit, ...trials);
  check("return a.indexOf(b);", habit, () => [["ab"], "ab"], () => [odd("indexOf"), "a"]);
});

test("searches from a position", () => {
  const positions = [-(2 ** 31), -1, 0, -0, 3, 4, 5, 6, 2 ** 31 - 1, 2 ** 31, 1.5, NaN, undefined, "3", true];
  check("return ['ab', 'abcab', ''].map((x) => [a.startsWith(x, b), a.endsWith(x, b), a.includes(x, b), a.indexOf(x, b)]);",
    (i) => ["abcab", i % 6], ...each(...positions.map((position) => ["abcab", position])));
  check("return [a.startsWith('ab', b), a.endsWith('ab', b), a.endsWith('b', undefined)];",
    (i) => ["abcab", i % 6], ...each(...positions.map((position) => ["abcab", position])));
});

test("parts", () => {
  const positions = [-(2 ** 31), -27, -26, -1, 0, 26, 27, 2 ** 31 - 1, -0.5, Infinity, undefined, "2"];
  const trials = [...each(...positions.map((position) => [long, position]), ["", 0], ["\u20ac" + long, 1]), () => [rope(), 20]];
  for (const method of ["slice", "substring", "substr"])
    check(`return [a.${method}(b), a.${method}(3, b), a.${method}(b, -2), a.${method}(b, 20), a.${method}(b, b), a.${method}(b, undefined)];`,
      (i) => [long, i - 9], ...trials);
  check("return a.at(b);", (i) => [long, (i % 9) - 4], ...trials);
});

test("integers in text", () => {
  const around = [0, 9, 10, 99, 100, 9999, 10000, 99999999, 100000000, 2 ** 31 - 1, -1, -(2 ** 31), 10203040, 90000009];
  check("return ['x' + b, b + a, `${b}`, `${a}${b}${a}`, '' + b];", (i) => ["px", i * 37], ...each(...around.map((n) => [long, n])));
  for (let n = 0; n < 2e8; n += 1 + (n >> 4)) assertEqual(`${n}`, BigInt(n).toString());
});

test("strict equality where strings meet other values", () => {
  const values = ["ab", ["a", "b"].join(""), "", long, long.slice(1), 1, 1.5, NaN, -0, 0, 2n ** 70n, null, {}];
  check("return [a === b, b !== a];", (i) => [values[i % 6], values[(i >> 1) % 7]],
    ...each(...values.map((value) => [value, value]), ...values.map((value) => [value, "a" + "b"]), [0, -0], [2n ** 70n, 4n ** 35n]));
});

test("String.fromCodePoint", () => {
  const trials = [0, 255, 0xd800, 0xffff, 0x10000, 0x10ffff, 0x110000, -1, -0, 65.5, "66", NaN].map((code) => () => [code]);
  check("return String.fromCodePoint(a);", (i) => [65 + i], ...trials);
});

test("a read past the end of a string, whose result is then a key", () => {
  const body = "return [a[b], { x: 1, undefined: 2 }[a[b]]];";
  check(body, (i) => ["xy", i % 4], () => ["xy", 2], () => ["", 0], () => ["xy", -1], () => [5, 2], () => [null, 2]);
  const read = new Function("a", "b", body);
  for (let i = 0; i < 60; i++) read("xy", i % 4);
  String.prototype[3] = "x";
  try {
    assertEqual([read("xy", 3), read("xy", 2)], [["x", 1], [undefined, 2]]);
  } finally {
    delete String.prototype[3];
  }
});
