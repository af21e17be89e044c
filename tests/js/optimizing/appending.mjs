// Adding items to arrays. tests/unit/optimizer/elements_test.cpp shows that each fast path is taken.
import { checkBody as check, each } from "./trials_fixture.mjs";

const VALUES = each([1, 2], [0.5, 1], [1, -0], ["x", 1], [{}, null], [undefined, NaN], [2 ** 31, 1n]);
const HABITS = [(i) => [i, 1], (i) => [i + 0.5, 1], (i) => [{ i }, "x"]];

test("the first items of a new array", () => {
  for (const habit of HABITS) {
    check("const made = []; made.push(a); if (b) made.push(b); return [made.length, made[1], made];", habit, ...VALUES);
    check("const made = new Array(); return [made.push(a, b), made.push(b, a, b), made.push(a), made];", habit, ...VALUES);
    check("const made = []; made.push(made, [a], { b }); return [made[0] === made, made[1], made[2]];", habit, ...VALUES);
  }
});

test("several items at once", () => {
  const roomy = (...items) => Object.assign([0, 0, 0, 0, 0, 0], items, { length: items.length });
  const trials = [() => [roomy(1), 0.5], () => [roomy(0.5), 2], () => [roomy("x"), 3], () => [roomy(1), {}], () => [[1], 2],
    () => [new Array(3), 1], () => [Object.freeze([1]), 1], () => [Object.preventExtensions(roomy(1)), 1],
    () => [Object.defineProperty(roomy(1), "length", { writable: false }), 1], () => [{ length: 1, push: [].push }, 1]];
  for (const item of [1, 0.5, "x"]) {
    check("return [a.push(b, 7), a];", () => [roomy(item), item], ...trials);
    check("return [a.push(b, { b }, [b]), a];", () => [roomy(item), item], ...trials);
  }
  const full = () => [new Array(2 ** 32 - 2), 1];
  check("try { return a.push(b, b); } catch (error) { return [error.name, a.length]; }", () => [roomy(1), 1], full);
});

test("spread and rest elements", () => {
  const lists = [() => [[], 1], () => [[1, , 3], 0.5], () => [[0.5, -0], "x"], () => [new Array(2), 1], () => ["a\ud83d\ude00", 1],
    () => [new Set([1, 0.5, "x"]), 1], () => [new Map([[1, 2]]), 1], () => [new Map([[1, 2]]).values(), undefined], () => [1, 1]];
  for (const body of ["return [...a, b];", "return [b, ...a, ...a, b, b];", "return [, ...a, , b];", "return [...a, ,];",
    "const [head, ...tail] = a; return [head, tail];"])
    check(body, (i) => [[i, 2, 3, 4, 5, 6], i], ...lists);
});

test("rest parameters that start and end with an integer", () => {
  const gather = (...items) => items;
  for (const middle of [2, 0.5, -0, "x", null]) assertEqual(Object.values(gather(1, middle, -3)), [1, middle, -3]);
});

test("spreading what an iterator has left", () => {
  const set = new Set([1, 2, 3]);
  const iterator = set.values();
  iterator.next();
  set.add("x");
  assertEqual([...iterator, ...iterator, 0], [2, 3, "x", 0]);
  const lying = Object.assign(set.values(), { next: () => ({ done: set.delete(1) === false, value: 0.5 }) });
  assertEqual([...lying], [0.5]);
  assertEqual(Object.keys([...[1, , 3], ...[, "x"]]), ["0", "1", "2", "3", "4"]);
});

test("spreading a string, a Map or a Set ends its iterator", () => {
  const map = new Map([[1, 0.5], ["gone", 0], [2, "x"]]);
  map.delete("gone");
  const cases = [[map.entries(), [[1, 0.5], [2, "x"]]], [map.keys(), [1, 2]], [map.values(), [0.5, "x"]],
    [new Set([1, 0.5]).entries(), [[1, 1], [0.5, 0.5]]], [new Set().values(), []], ["a\u00e9"[Symbol.iterator](), ["a", "\u00e9"]],
    ["\ud83d\ude00\ud83d"[Symbol.iterator](), ["\ud83d\ude00", "\ud83d"]], [""[Symbol.iterator](), []]];
  for (const [iterator, items] of cases) assertEqual([0, ...iterator, 1], [0, ...items, 1]);
  map.set(3, 3);
  for (const [iterator] of cases) assertEqual(iterator.next().done, true);
});

test("shift on a short array", () => {
  for (const length of [1, 2, 16, 17]) {
    for (const item of [(i) => i, (i) => i + 0.5, String]) {
      const list = Array.from({ length }, (_, i) => item(i));
      const rest = list.slice(1);
      assertEqual([list.shift(), list], [item(0), rest]);
    }
  }
  const holey = [, 1, , 2];
  assertEqual([holey.shift(), Object.keys(holey), holey.length], [undefined, ["0", "2"], 3]);
});
