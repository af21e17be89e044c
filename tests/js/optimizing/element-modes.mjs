// Accesses by index whose arrays change. tests/unit/optimizer/elements_test.cpp shows that each fast path is taken.
import { fresh } from "../template/agreement_fixture.mjs";
import { checkBody as check, each } from "./trials_fixture.mjs";

const LISTS = [() => [[1, 2, 3], 1], () => [[0.5, -0], 1], () => [["x", {}], 0], () => [[1, , 3], 1], () => [[], 0],
  () => [Object.freeze([1, 2]), 1], () => [new Int8Array(2), 1], () => [{ 1: 5 }, 1]];

test("a site that has forgotten a narrow mode", () => {
  for (const wide of [0.5, "x"]) {
    const habit = (i) => [i < 2 ? [1, 2] : [wide, 2], 1];
    check("return a[b];", habit, ...LISTS);
    check("a[b] = a[0]; return b in a;", habit, ...LISTS);
  }
});

test("an old array takes the mode that its site has learned, and keeps its items", () => {
  for (const wide of [0.5, "x"]) {
    const make = fresh("(n) => [n, -n - 1, 2 ** 31 - 1]"), read = fresh("(list, i) => list[i]");
    const old = Array.from({ length: 40 }, (_, i) => make(i));
    for (let i = 0; i < 60; i++) assertEqual(read(Object.assign(make(i), { 1: wide }), 1), wide);
    old.forEach((list, i) => assertEqual([read(list, 1), list], [-i - 1, [i, -i - 1, 2 ** 31 - 1]]));
  }
});

test("a store at the end", () => {
  const roomy = (...items) => Object.assign([0, 0, 0, 0, 0, 0], items, { length: items.length });
  const trials = [() => [roomy(1), 1], () => [roomy(1), 2], () => [roomy(1), 0], () => [roomy(1), -1], () => [roomy(1), 5000],
    () => [[1], 1], () => [roomy(0.5), 1], () => [new Array(3), 0], () => [Object.preventExtensions(roomy(1)), 1],
    () => [Object.defineProperty(roomy(1), "length", { writable: false }), 1], () => [{ 0: 1 }, 1]];
  for (const item of ["7", "0.5", "a"]) check(`a[b] = ${item}; return a.length;`, () => [roomy(1), 1], ...trials);
});

test("stores beyond the end", () => {
  const body = "const made = []; made[a] = 1; made[b] = 2; return [made.length, Object.entries(made)];";
  check(body, (i) => [9 + i, 3], ...each([0, 1], [900, 1800], [1e5, 1], [2 ** 31 - 1, 0], [2 ** 32 - 2, -1], [0.5, "x"]));
});

test("a new array of a length that varies", () => {
  const body = "const made = new Array(a); made[b] = 0.5; const copy = [...made]; made.push(1); return [made.length, Object.entries(made), copy];";
  check(body, (i) => [i % 11, 0], ...each([0, 0], [0, 3], [1, 0], [1, 1], [2, 3], [4, 3], [4, 4], [5, 7], [8, 8], [9, 0], [-1, 0]));
});

test("holes", () => {
  const trials = [() => [[1, , 3], 1], () => [[, , ,], 2], () => [[1], 1], () => [[1], -1], () => [Object.assign([1], { 900000: 2 }), 0],
    () => [Object.setPrototypeOf([1, , 3], [4, 5]), 1], () => [Object.assign([], { "-1": 1 }), -1], () => [[0.5, , 1], "1"]];
  check("return b in a;", (i) => [[1, , "x"], i % 5 - 1], ...trials);
  check("const seen = []; a.forEach((item, at) => { seen.push(at); if (at === 0) a[b] = 9; }); return seen;",
    () => [[1, , , "x", , 2], 0], ...trials);
});

test("a typed array on a resizable buffer", () => {
  const view = (Kind, bytes, ...range) => {
    const buffer = new ArrayBuffer(32, { maxByteLength: 64 });
    const made = new Kind(buffer, ...range).fill(Kind === BigInt64Array ? 3n : 3);
    bytes === null ? buffer.transfer() : buffer.resize(bytes);
    return made;
  };
  const trials = [[32], [8], [0], [64], [null], [32, 8], [4, 8], [16, 8, 4], [64, 8, 2]].flatMap((shape) =>
    [-1, 1, 7, 8].map((index) => () => [view(Int32Array, ...shape), index]));
  trials.push(() => [view(Float64Array, 32), 1], () => [view(BigInt64Array, 32), 1], () => [new Int32Array(2), 1],
    () => [new String("ab"), 1], () => [new Proxy([1, 2], {}), 1]);
  for (const body of ["return [a[b], a.length];", "a[b] = 2.5; return a[b];", "const old = a[b]; a.buffer.resize(4); return [old, a[b], a.length];"])
    check(body, () => [view(Int32Array, 32), 1], ...trials);
});

test("clamping a fraction", () => {
  const clamp = fresh("(bytes, x) => (bytes[0] = x, bytes[0])");
  const cases = [[0.5, 0], [0.5000000000000001, 1], [1.5, 2], [2.5, 2], [254.5, 254], [254.50001, 255], [255.5, 255], [-0.5, 0],
    [-0, 0], [NaN, 0], [Infinity, 255], [-Infinity, 0], [2 ** 52, 255], [-(2 ** 52), 0], [2 ** 32 + 1, 255], [7, 7]];
  for (let round = 0; round < 5; round++) {
    for (const [x, expected] of cases) assertEqual(clamp(new Uint8ClampedArray(1), x), expected, String(x));
  }
});

test("arithmetic on what a read past the end gives", () => {
  const trials = each([undefined, 3], [null, 3], [true, 3], [false, -0], [1.5, 3], [2 ** 32 + 5, 1], ["7", 1], [{}, 1], [1n, 1]);
  for (const habit of [(i) => [i & 1 ? i : undefined, 1], (i) => [[true, null, 0.5][i % 3], 1]]) {
    for (const body of ["return a | b;", "return a >>> b;", "return a * b;", "return a < b;"]) check(body, habit, ...trials);
  }
});
