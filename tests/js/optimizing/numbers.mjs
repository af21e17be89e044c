// trace(--eager): compile +subject .*optimizing quick
// trace(--eager): compile +subject .*optimizing llvm
// trace(--eager): exit +subject .*`a \* b` gave a result that is no 32-bit integer
import { checkBody, checkTrials, each } from "./trials_fixture.mjs";

const MIN = 1 << 31;
const MAX = ~MIN;
const check = (expression, habit, ...trials) =>
  checkTrials(`function subject(a, b) { return ${expression}; }`, habit, ...each(...trials));
const integers = (i) => [i + 7, 3];
const doubles = (i) => [i + 0.5, 2.25];

test("negative zero", () => {
  check("a * b", integers, [0, -1], [-1, 0], [MAX, 2]);
  check("-a", integers, [0], [MIN]);
  check("a % b", integers, [-3, 3], [1, 0], [MIN, -1], [-4, 3]);
  check("[a % 8, a % 7, a % 2147483647]", integers, [MAX], [-8]);
  check("a / b", (i) => [i * 3, 3], [0, -3], [MIN, -1], [1, 0]);
  check("[Math.round(a), Math.ceil(a), Math.trunc(a)]", doubles, [-0.25], [-0.5], [0.49999999999999994], [2 ** 52 + 1]);
});

test("overflow and signedness", () => {
  check("[a + b, a - b]", integers, [MAX, 1], [MIN, 1]);
  check("[a >>> b, a << b, a >> b]", integers, [-1, 0], [-1, 32], [MIN, 63], [1, -1]);
  check("(a * b) | 0", integers, [MAX, MAX]);
  check("(a + b + a) >>> 0", integers, [MAX, MAX], [MIN, -1]);
  check("a | 0", doubles, [2 ** 63], [2 ** 32 + 5], [-(2 ** 53) - 2], [1e300], [NaN]);
  check("[Math.abs(a), Math.clz32(a), Math.imul(a, b)]", integers, [MIN, -1], [0, 0]);
  check("a % b", (i) => [2 ** 40 + i, 1000003], [2 ** 63, 3], [-(2 ** 40), 2], [5.5, 2]);
});

test("NaN", () => {
  const odd = [[NaN, 1], [1, NaN], [0, -0], [-0, 0]];
  check("[!(a < b), !(a >= b), a <= b, a === b, a !== b, !a]", doubles, ...odd);
  check("[Math.min(a, b), Math.max(a, b)]", doubles, ...odd);
  const bits = (high) => () => [new Float64Array(new Uint32Array([1, high]).buffer)];
  checkTrials("function subject(t) { const x = t[0]; return [x, {x}, [x, 'a'], -x, typeof x]; }", bits(0x40000000), bits(0xfffa0000), bits(0x7ffa0000));
});

test("builtins agree with the runtime's", () => {
  check("[a ** b, Math.pow(a, 0.5), a * b + a, Math.fround(a)]", doubles, [1, Infinity], [-Infinity, 1], [0.1, 10], [-0, -1]);
});

test("a guard stays though its result is unused", () => {
  check("(+a, a - b, 1)", integers, [1n, 1], [Symbol.iterator, 1]);
  check("((a + b) & 0) + (a + b > 0)", integers, [MAX, 1], ["1", 1]);
});

test("more live values than registers, across calls and exits", () => {
  const names = Array.from({ length: 24 }, (_, i) => i);
  const source = `function subject(a, b) {
    let ${names.map((i) => `i${i} = a + ${i}, d${i} = a * ${i}.5`).join(", ")};
    for (let k = 0; k < 3; k++) {
      const first = i0, last = d0;
      ${names.slice(1).map((i) => `i${i - 1} = i${i}; d${i - 1} = d${i} + k;`).join(" ")}
      i23 = k === 1 ? parseInt(first) : first + b;
      d23 = last;
    }
    return [${names.map((i) => `i${i}, d${i}`).join(", ")}];
  }`;
  checkTrials(source, integers, ...each([1, MAX], [1, "x"]));
});

test("a hoisted guard finds values that nothing else needs", () => {
  const source = `function subject(a, list) {
    let m = a;
    try { m = ((n) => { if (n % 3 === 2) throw n; return n + 1; })(a); } catch {}
    m++;
    m = 0;
    for (let i = 0; i < list.length; i++) m += i;
    return m;
  }`;
  checkTrials(source, (i) => [i, new Int32Array(4)], ...each([1, [1, 2]], [2, "abc"]));
});

test("a product whose -0 may or may not show in a sum", () => {
  const trials = [[0, -1], [-1, 0], [0, 0], [65536, 65536]].map((inputs) => () => inputs);
  for (const sum of ["a * b + a", "a * b + b * a", "a * b - (a & 0)", "(a & 0) - a * b", "a * b - b * (a & 1)"])
    checkBody(`return 1 / (${sum});`, (i) => [i + 1, 3], ...trials);
  checkBody("const product = a * b; return [1 / (product + a), 1 / product];", (i) => [i + 1, 3], ...trials);
});

test("a long product that is split by a mask and a division", () => {
  const factors = [[0, -5], [-67108863, 67108861], [-3, 5], [94906265, 94906265], [94906267, 94906267], [2 ** 31 - 1, 2 ** 31 - 1],
    [-(2 ** 31), 2 ** 22], [-(2 ** 31), -(2 ** 31)], [0.5, 3]];
  for (const sum of ["a * b", "a * b + a", "b - a * b - 7", "a * 4000037 + b"]) {
    checkBody(`const whole = ${sum}; return [whole & 67108863, whole / 67108864 | 0, whole / 2 >>> 0, whole / 3 | 0];`,
      (i) => [60000001 + i, 50000003], ...factors.map((inputs) => () => inputs));
  }
});

test("a factor of one", () => {
  checkBody("const scale = (x, by) => x * by; return [scale(a, 1), scale(1, a), scale(a, b)];", (i) => [i + 0.5, 0.5],
    ...[-0, NaN, Infinity, "2", null].map((value) => () => [value, 1]));
});
