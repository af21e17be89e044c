// BigInts that optimized code holds in words. tests/unit/optimizer/ir_test.cpp shows that it does.
import { checkBody, each } from "./trials_fixture.mjs";

const TOP = 2n ** 64n - 1n;
const PAIRS = [[0n, 0n], [3n, 5n], [TOP, 1n], [TOP, TOP], [2n ** 63n, 2n], [2n ** 32n, 2n ** 31n], [TOP + 1n, 3n], [-7n, 2n], [7n, -TOP - 1n],
  [2n ** 300n + 5n, 9n], [4n, 0n], [1, 2], [1n, 2], ["1", 2n]];
const trials = each(...PAIRS);

test("operators on words", () => {
  for (const operation of ["a + b", "a - b", "a * b", "a % b", "a / b", "[a & b, a | b, a ^ b]", "a << 33n", "a >> 3n", "[a << 0n, a >> 64n]"])
    checkBody(`return ${operation};`, (i) => [BigInt(i + 9), BigInt((i & 7) + 1)], ...trials);
});

test("only the lowest word of a larger result", () => {
  const habit = (i) => [TOP - BigInt(i), i & 1 ? TOP : -5n];
  const wide = ["a * b + a", "(a - b) * (a << 40n)", "(a ^ b) - (a | b) * 3n"];
  for (const value of wide) checkBody(`return [(${value}) & 0xffffffffffffffffn, BigInt.asUintN(13, ${value})];`, habit, ...trials);
  checkBody("const product = a * b; return [BigInt.asUintN(64, product), product, BigInt.asUintN(0, a), BigInt.asUintN(65, b)];", habit, ...trials);
});

test("comparisons", () => {
  const body = "return [a < b, a === b, a >= b, a < 5n, 5n <= a, a === 0n, 3n == a, (a & 7n) > b, (a & 7n) <= (b & 0xffffffffffffffffn)];";
  checkBody(body, (i) => [BigInt(i & 7), 3n], ...trials, ...each([5n, 5n], [-5n, 5n], [TOP + 6n, 5n]));
});

test("a word that goes round a loop, and outlives an exit", () => {
  const body = "let sum = a, seen = 0; for (let i = 0; i < 6; i++) { sum = (sum * 3n + 1n) & 0xffffffffffffffffn; seen += b[i]; } return [sum, seen];";
  checkBody(body, (i) => [BigInt(i), [1, 2, 3, 4, 5, 6]], ...each([0n, [1, 2, "3"]], [TOP, [1, 0.5]], [-1n, []], [2n ** 70n, []], [1, []]));
  checkBody("let left = a, count = 0n; while (left > 0n) { left -= b; count += 1n; } return [left, count];", (i) => [BigInt(i & 6), 2n], ...each([7n, 2n], [-1n, 1n], [3, 1]));
});

test("the elements of BigInt arrays", () => {
  const values = [0n, -1n, 2n ** 63n, 2n ** 64n + 5n, -(2n ** 63n), -(2n ** 70n) - 1n, 1, "7", true, { valueOf: () => 3n }];
  for (const Kind of [BigInt64Array, BigUint64Array]) {
    const trials = [...values.map((value) => () => [new Kind(2), value]), () => [new Kind(1), 1n], () => [new Kind(0), 1],
      () => [new Int32Array(2), 1n], () => [Kind.of(-3n, -4n), 2n]];
    for (const start of [1n, -1n])
      checkBody("a[0] = b; a[1] ^= a[0] << 3n; return [a[0], a[1]];", (i) => [new Kind(2), start * BigInt(i)], ...trials);
  }
});
