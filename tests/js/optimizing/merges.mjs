// Checks that optimized code shares between cases or accesses, or makes before its paths meet.
// tests/unit/optimizer/ir_test.cpp shows that each path is taken.
import { checkBody, each } from "./trials_fixture.mjs";

test("constant indexes, of which only a later one is out of bounds", () => {
  const trials = each([[1, 2]], [[1, 2, 3]], [[]], [[1, , 3, 4]], [[1, 2, 3, 4], true]);
  const habit = (i) => [[i, 2, 3, 4]];
  checkBody("return [a[1], a[3], a[0], a[2]];", habit, ...trials);
  checkBody("const seen = { first: a[0] }; a[1] = 9; if (b) a.length = 2; return [seen, a[3], a];", habit, ...trials);
  checkBody("a[0] = 5; a[3] = 6; return [...a];", (i) => [Int8Array.of(i, 2, 3, 4)], () => [new Int8Array(2)], () => [new Int8Array(0)]);
});

test("elements of several modes", () => {
  const habit = (i) => [[[1, 2], [1, 2, null], [1, 2, 0.5]][i % 3], 2];
  const trials = each([[1, 0.5], 2], [[1, "2"], 2], [[1, , 3], 3], [[1], 2], [Object.freeze([4, 5]), 2], [Int8Array.of(4, 5), 2],
    [{ 0: 1, 1: 2 }, 2], ["12", 2], [{}, 0], [null, 0], [[-0, -0], 2]);
  for (const step of ["sum ^= a[i]", "sum = a[i] * 0.5 - sum", "{ const x = a[i]; sum = [x * 1.5, x, x | 0]; }"])
    checkBody(`let sum = 0; for (let i = 0; i < b; i++) ${step}; return sum;`, habit, ...trials);
});

test("a result that is unboxed on only one path", () => {
  const numbers = each([true, "x"], [false, "x"], [false, null], [false, -0], [false, 2 ** 31], [false, { valueOf: () => 3 }]);
  checkBody("const x = (() => (a ? 7 : b))(); return [x + 1, x];", (i) => [i & 1, i], ...numbers);
  checkBody("const y = b * 0.5, x = a ? y : b; return [x * x, x, Object.is(x, -0)];", (i) => [i & 1, i + 0.5], ...numbers, () => [true, -0]);
  checkBody("return (a ? Math : b).PI;", (i) => [i & 1, Math], ...each([false, null], [false, "text"], [false, { PI: 3 }]));
});

test("doubles that are boxed", () => {
  const values = [0, -0, 1, -1, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 2 ** 30 + 0.5, 0.5, 2 ** 53, NaN, Infinity, 5e-324];
  checkBody("const x = a * b; return [x, null, ['zero', 'one'][x], x * 0.5];", (i) => [i + 0.1, 1.5], ...values.map((value) => () => [value, 1]));
});

test("a member of a known function is replaced", () => {
  for (const replace of ["Parent.prototype = { size: () => -1 }", "Child.parent = { prototype: { size: Math.abs } }", "Child.parent = 1",
    "delete Child.parent", "Object.defineProperty(Child, 'parent', { get: () => Object })"]) {
    function Parent() {}
    function Child() {}
    Parent.prototype.size = function () { return this.n; };
    Child.parent = Parent;
    const source = "return () => (o) => { try { return Child.parent.prototype.size.call(o); } catch { return 'threw'; } }";
    const make = (name) => new Function("Child", `${source} // ${name} ${replace}`)(Child)();
    const warm = make("warm");
    for (let i = 0; i < 40; i++) assertEqual(warm({ n: i }), i);
    new Function("Parent", "Child", replace)(Parent, Child);
    assertEqual(warm({ n: 1 }), make("cold")({ n: 1 }), replace);
  }
});
