// What hashes are made of. tests/unit/optimizer/ir_test.cpp shows that each path is taken.
import { checkBody, each } from "./trials_fixture.mjs";

const EDGES = [0, -0, 1, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 0.5, NaN, "7", null];
const habit = (i) => [-i * 0x1234567 | 0, i & 1 ? -1 : 5];

test("unsigned numbers are compared", () => {
  const trials = each(...EDGES.map((edge) => [edge, -1]), [-1, 0], [1, 1], [2 ** 31, 2 ** 31 - 1]);
  checkBody("const x = a >>> 0, y = b >>> 0; return [x < y, x <= y, x > y, x >= y, x === y, x != y];", habit, ...trials);
  checkBody("const x = a >>> 0; return [x < 2147483648, 4294967295 <= x, x > -1, x === -0, x < 0.5, x < 4294967296, x >= NaN];", habit, ...trials);
});

test("the result of a test is kept", () => {
  const trials = each(...EDGES.map((edge) => [edge, 1]));
  checkBody("const less = a < b, other = !(a >= b); return [less, other, +less + +other, !a, a ? false : true, a < 0 || b < 0];", habit, ...trials);
  checkBody("let carry = false; for (let i = 0; i < 3; i++) carry = carry !== a + i < b; return carry;", habit, ...trials);
});

test("shifts that rotate, and some that nearly do", () => {
  const trials = each(...EDGES.map((edge) => [edge, 0x12345678]));
  checkBody("return [a << 1 | a >>> 31, a >>> 8 ^ a << 24, b << 33 | b >>> -1, a << 0 | a >>> 32];", habit, ...trials);
  checkBody("return [a << 8 | b >>> 24, a << 8 | a >> 24, a << 8 | a >>> 23, a << 8 & a >>> 24];", habit, ...trials);
});

test("an unsigned number goes round a loop", () => {
  const trials = each(...[...EDGES, 2 ** 32 - 1].flatMap((edge) => [[edge, 0], [edge, 3]]));
  const start = (i) => [4e9 + i, 2];
  checkBody("for (let i = 0; i < b; i++) a = (a * 31 + i) >>> 0; return a;", start, ...trials);
  checkBody("let h = 0x811c9dc5, sum = 0; for (let i = 0; i < b; i++) { sum += h + a; h = Math.imul(h ^ a, 16777619) >>> 0; } return [h, sum];", start, ...trials);
  checkBody("for (let i = 0; i < b; i++) { if (i === 1) continue; a = ~a >>> 0; } return a;", start, ...trials);
});

test("remainders of unsigned and negative numbers", () => {
  const numbers = [...EDGES, -10, -7, 2 ** 53, -(2 ** 62), 2 ** 63, Infinity];
  const trials = each(...numbers.flatMap((number) => [[number, 5], [-1, number]]));
  checkBody("return (a >>> 0) % (b | 0);", (i) => [~i, 7], ...trials);
  checkBody("return a % b;", (i) => [-i, 3], ...trials);
});

test("divisions by constants", () => {
  for (const divisor of [2, 3, 7, 10, 16, 641, 1e9, 2 ** 30, 2 ** 31 - 1]) {
    const last = Math.floor((2 ** 31 - 1) / divisor) * divisor;
    const dividends = [0, 1, divisor - 1, divisor, last - 1, last, 2 ** 31 - 1].flatMap((size) => [size, 0 - size]);
    checkBody(`return a.map((each) => [(each | 0) / ${divisor} | 0, Math.floor((each | 0) / ${divisor})]);`, (i) => [[i, 1]],
      ...each([[...dividends, -(2 ** 31)]], [[-0, 0.5]]));
  }
});
