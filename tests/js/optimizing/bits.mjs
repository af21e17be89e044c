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
