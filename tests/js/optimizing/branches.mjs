// Checks the tests that optimized code makes by the types that it has seen.
// tests/unit/optimizer/ir_test.cpp shows that each path is taken.
// flags: --test262 --module
import { checkBody, each } from "./trials_fixture.mjs";

const VALUES = [true, false, null, undefined, 0, -0, 7, 0.5, NaN, "", "x", { x: 3 }, 0n, 1n, Symbol.iterator];
const cycle = (...values) => (i) => [values[i % values.length], values[(i >> 1) % values.length]];

test("truth, after each mix of types", () => {
  const trials = each(...VALUES.map((value) => [value, value]));
  for (const seen of [[true, false], [null], [{ x: 1 }], [{ x: 1 }, undefined], ["", "y"], [0, 1, false], [{}, "", 2, true, null]])
    checkBody("return [a ? a.x : 2, !a, a && b.length, a || b];", cycle(...seen), ...trials);
});

test("an object that acts as undefined, after ordinary ones", () => {
  checkBody("return a ? 1 : 2;", cycle({}, null), () => [$262.IsHTMLDDA]);
});

test("loose equality of booleans, integers and what is nullish", () => {
  const few = [true, false, null, undefined, 0, 1, -3];
  const trials = each(...few.flatMap((a) => few.map((b) => [a, b])), ["1", true], [0.5, true], [-0, false], [[], false]);
  for (const seen of [[true, false], [true, 1, null]]) checkBody("return a == b;", cycle(...seen), ...trials);
});

test("a field that may be null is tested once", () => {
  const node = (next, size = 1) => ({ next, size });
  const habit = (i) => [node(i & 1 ? node(null, i) : null)];
  const trials = [() => [node(null)], () => [node(node(null, 5))], () => [node(undefined)], () => [node("text")]];
  checkBody("return a.next === null ? 0 : a.next.size;", habit, ...trials);
  checkBody("return a.next !== null ? 0 : a.next.size;", habit, ...trials);
});

test("a value that is loaded in halves", () => {
  const trials = each(...VALUES.map((value) => [[null, value], 1]), [[null, , 1], 1]);
  checkBody("return a[b] + 1;", (i) => [[null, i], 1], ...trials);
  checkBody("return a[b].x;", (i) => [[null, { x: i }], 1], ...trials);
  checkBody("return [typeof a[b] === 'string', typeof a[1] === 'number'];", (i) => [[null, i & 1 ? "" : i], 1], ...trials);
});

test("a loop whose first guard can only fail, since an inlined helper is given null", () => {
  for (const read of ["s[k]", "s.charCodeAt(k)"]) {
    const helper = new Function("s", "k", `return ${read};`);
    const loop = new Function("helper", "return (n) => { let sum = 0; for (let k = 0; k < n; k++) sum += helper(null, k); return sum; }")(helper);
    for (let i = 0; i < 50; i++) helper("abc", 1);
    assertThrows(TypeError, () => loop(1));
    for (let i = 0; i < 50; i++) assertEqual(loop(0), 0);
    assertThrows(TypeError, () => loop(1));
  }
});
